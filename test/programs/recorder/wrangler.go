package main

import (
	"context"
	"time"

	"github.com/rancher/wrangler/v3/pkg/leader"
	"github.com/rancher/wrangler/v3/pkg/signals"
	"github.com/sirupsen/logrus"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
)

// runWrangler elects as k3s, RKE2 and Rancher do.
func runWrangler() error {
	config := ctrl.GetConfigOrDie()
	config.Timeout = 15 * time.Minute // that of wrangler's shared client
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	leader.RunOrDie(signals.SetupSignalContext(), "", "cattle-controllers", client, func(ctx context.Context) {
		work(ctx, func() { logrus.Info("Working") })
	})
	return nil
}
