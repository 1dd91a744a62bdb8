package main

import (
	"errors"

	"k8s.io/klog"
	"k8s.io/klog/klogr"
)

func logAll() {
	capture(klog.InitFlags, klog.SetOutput)
	logPrintf(klog.Infof, klog.Warningf, klog.Errorf)

	klogr.New().Info("Starting")
	expect(content{"info", "v1.go", "Starting", nil})
	logger := klogr.New().WithName("demo").WithName("jobs").WithValues("shard", 3)
	logger.Info("Starting \"workers\"", "worker count", 1, "pod", map[string]string{"Name": "a b=c"}, "note", "one\ntwo <é>")
	expect(content{"info", "v1.go", `Starting "workers"`, pairs{
		"logger": "demo/jobs", "shard": "3", "worker count": "1", "pod": `{"Name":"a b=c"}`, "note": "one\ntwo <é>",
	}})
	logger.Error(errors.New(`pod "a" not found`), "Sync failed")
	expect(content{"error", "v1.go", "Sync failed", pairs{"logger": "demo/jobs", "shard": "3", "err": `pod "a" not found`}})
	klogr.New().Error(nil, "No error", "ok", true)
	expect(content{"error", "v1.go", "No error", pairs{"ok": "true"}})
}
