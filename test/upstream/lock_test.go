package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/tools/record"
)

var (
	leases = schema.GroupResource{Group: "coordination.k8s.io", Resource: "leases"}
	// errHang, as a lock's fault, makes each request wait until it is given up.
	errHang = errors.New("hang")
)

// memoryLock is the Lease ops/demo, and one elector's faulty connection to it.
type memoryLock struct {
	identity string
	events   record.EventRecorder

	mu            sync.Mutex
	fault         error
	record        *resourcelock.LeaderElectionRecord
	version, seen int // of the record, and of the elector's copy
}

func (l *memoryLock) setFault(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fault = err
}

// giveTo writes the record as a rival would. It expires after 30 s.
func (l *memoryLock) giveTo(rival string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.record = &resourcelock.LeaderElectionRecord{HolderIdentity: rival, LeaseDurationSeconds: 30}
	l.version++
}

// request runs serve with the lock held, unless there is a fault.
func (l *memoryLock) request(ctx context.Context, serve func() error) error {
	l.mu.Lock()
	fault := l.fault
	if fault == nil && ctx.Err() == nil {
		defer l.mu.Unlock()
		return serve()
	}
	l.mu.Unlock()
	if errors.Is(fault, errHang) {
		<-ctx.Done()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault
}

func (l *memoryLock) Get(ctx context.Context) (record *resourcelock.LeaderElectionRecord, raw []byte, err error) {
	err = l.request(ctx, func() (err error) {
		if l.record == nil {
			return apierrors.NewNotFound(leases, "demo")
		}
		record, l.seen = new(*l.record), l.version
		raw, err = json.Marshal(record)
		return err
	})
	return record, raw, err
}

func (l *memoryLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.Update(ctx, record)
}

func (l *memoryLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.request(ctx, func() error {
		if l.seen != l.version {
			return apierrors.NewConflict(leases, "demo", errors.New("the object has been modified"))
		}
		l.version++
		l.record, l.seen = &record, l.version
		return nil
	})
}

func (l *memoryLock) RecordEvent(what string) {
	lease := &corev1.ObjectReference{Kind: "Lease", APIVersion: "coordination.k8s.io/v1", Namespace: "ops", Name: "demo"}
	l.events.Eventf(lease, corev1.EventTypeNormal, "LeaderElection", "%s %s", l.identity, what)
}

func (l *memoryLock) Identity() string { return l.identity }

func (*memoryLock) Describe() string { return "ops/demo" }
