package main

import (
	"context"

	"github.com/kubernetes-csi/csi-lib-utils/leaderelection"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

// runCSI elects as a CSI sidecar does with the gate ReleaseLeaderElectionOnExit.
func runCSI() error {
	client, err := kubernetes.NewForConfig(ctrl.GetConfigOrDie())
	if err != nil {
		return err
	}
	election := leaderelection.NewLeaderElection(client, "external-attacher-leader-demo", func(ctx context.Context) {
		work(ctx, func() { klog.Info("Working") })
	})
	election.WithNamespace(namespace)
	election.WithReleaseOnCancel(true)
	election.WithContext(ctrl.SetupSignalHandler())
	return election.Run()
}
