package main

import (
	"context"
	"errors"
	"os"

	fluxelection "github.com/fluxcd/pkg/runtime/leaderelection"
	fluxlogger "github.com/fluxcd/pkg/runtime/logger"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// runManager is set up as kubebuilder's scaffold: zap's console form, with klog left alone.
func runManager() error {
	ctrl.SetLogger(zap.New(zap.UseDevMode(true)))
	return manage(ctrl.Options{LeaderElectionID: "demo.example.com"})
}

// runFlux takes its logger and timings from Flux's defaults.
func runFlux() error {
	var logging fluxlogger.Options
	var election fluxelection.Options
	defaults := pflag.NewFlagSet("", pflag.ContinueOnError)
	logging.BindFlags(defaults)
	election.BindFlags(defaults)
	fluxlogger.SetLogger(fluxlogger.NewLogger(logging))
	return manage(ctrl.Options{
		LeaderElectionID:              "kustomize-controller-leader-election",
		LeaderElectionReleaseOnCancel: election.ReleaseOnCancel,
		LeaseDuration:                 &election.LeaseDuration,
		RenewDeadline:                 &election.RenewDeadline,
		RetryPeriod:                   &election.RetryPeriod,
	})
}

func manage(options ctrl.Options) error {
	options.LeaderElection, options.LeaderElectionNamespace = true, namespace
	options.Metrics.BindAddress = "0"
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err != nil {
		return err
	}
	err = ctrl.NewControllerManagedBy(manager).For(&corev1.Namespace{}).
		WithOptions(controller.Options{RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](workPeriod, workPeriod)}).
		Complete(reconcile.Func(func(_ context.Context, request ctrl.Request) (ctrl.Result, error) {
			if request.Name == namespace {
				return ctrl.Result{}, errors.New("not ready")
			}
			return ctrl.Result{}, nil
		}))
	if err != nil {
		return err
	}
	log := ctrl.Log.WithName("setup")
	log.Info("starting manager")
	if err := manager.Start(ctrl.SetupSignalHandler()); err != nil {
		log.Error(err, "problem running manager")
		os.Exit(1)
	}
	return nil
}
