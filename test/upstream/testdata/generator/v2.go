package main

import (
	"errors"
	"time"

	"k8s.io/klog/v2"
	"k8s.io/klog/v2/klogr"
)

type port struct {
	Description string
	IP          string
	Port        int
}

type pod string

func (p pod) GetName() string    { return string(p) }
func (pod) GetNamespace() string { return "shop" }

func logAll() {
	capture(klog.InitFlags, klog.SetOutput)
	logPrintf(klog.Infof, klog.Warningf, klog.Errorf)
	logValues()
	logCalls()
	logKlogr()
}

// logValues logs each value at the end of a line, and before another pair.
func logValues() {
	for _, v := range []struct {
		arg  interface{}
		want string
	}{
		{"", ""},
		{`say "hi" key=value \`, `say "hi" key=value \`},
		{"\a\v\x00 é 😀 \u2028 \xff", "\a\v\x00 é 😀 \u2028 \ufffd"},
		{"one\n\ttwo\n\n > three=<", "one\n\ttwo\n\n > three=<"},
		{errors.New("first\nsecond"), "first\nsecond"},
		{[]byte("a\nb\xff"), "a\nb\ufffd"},
		{-3, "-3"},
		{1.5e-9, "1.5e-09"},
		{true, "true"},
		{nil, "<nil>"},
		{1500 * time.Microsecond, "1.5ms"},
		{klog.KObj(pod("web-0")), "shop/web-0"},
		{klog.KRef("", "node-a"), "node-a"},
		{klog.KObjs([]pod{"a", "b"}), "[shop/a shop/b]"},
		{[]string{}, "[]"},
		{[]string{"--v=2", "--name=a b"}, "[--v=2 --name=a b]"},
		{[]string{`5" disk`}, `[5" disk]`},
		{map[string][]int{"a": {1, 2}, "b c": nil}, "map[a:[1 2] b c:[]]"},
		{port{"node port for app=web", "", 30080}, "{Description:node port for app=web IP: Port:30080}"},
		{&port{`a "quoted" word`, "[::1]", 80}, `&{Description:a "quoted" word IP:[::1] Port:80}`},
		{[]port{{"two\nlines", "", 1}}, "[{Description:two\nlines IP: Port:1}]"},
	} {
		klog.InfoS("Value", "value", v.arg)
		expect(content{"info", "v2.go", "Value", pairs{"value": v.want}})
		klog.InfoS("Value", "value", v.arg, "next", 1)
		expect(content{"info", "v2.go", "Value", pairs{"value": v.want, "next": "1"}})
	}
}

func logCalls() {
	klog.InfoS("Two\nlines and a \"quote\"")
	expect(content{"info", "v2.go", "Two\nlines and a \"quote\"", nil})
	klog.InfoS("Keys", "http.status", 200, "worker count", 2, "n", 1, "n", 2, "odd")
	expect(content{"info", "v2.go", "Keys", pairs{"http_status": "200", "worker count": "2", "n": "2", "odd": "(MISSING)"}})
	klog.ErrorS(errors.New("one\ntwo"), "Failed", "output", "three\nfour", "code", 1)
	expect(content{"error", "v2.go", "Failed", pairs{"err": "one\ntwo", "output": "three\nfour", "code": "1"}})
	klog.ErrorS(nil, "No error")
	expect(content{"error", "v2.go", "No error", nil})
}

func logKlogr() {
	logger := klogr.New().WithName("demo").WithName("jobs").WithValues("shard", 3)
	logger.Info("Starting", "worker count", 1, "port", port{"a b=c", "", 80})
	expect(content{"info", "v2.go", "Starting", pairs{
		"logger": "demo/jobs", "shard": "3", "worker count": "1", "port": `{"Description":"a b=c","IP":"","Port":80}`,
	}})
	klogr.New().Error(errors.New("one\ntwo"), "Sync failed")
	expect(content{"error", "v2.go", "Sync failed", pairs{"err": "one\ntwo"}})

	// In klog's own format, these versions put the name in the message.
	klogr.NewWithOptions(klogr.WithFormat(klogr.FormatKlog)).WithName("demo").Info("Starting", "n", 1)
	expect(content{"info", "v2.go", "demo: Starting", pairs{"n": "1"}})
}
