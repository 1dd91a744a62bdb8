// Recorder runs the election and logging code of real programs round a job that
// only logs. The script ../record puts it through a failover.
//
//	recorder manager|flux|wrangler|csi
//
// KUBECONFIG names the cluster.
package main

import (
	"context"
	"fmt"
	"os"
	"time"
)

const namespace = "default"

var programs = map[string]func() error{"manager": runManager, "flux": runFlux, "wrangler": runWrangler, "csi": runCSI}

func main() {
	if len(os.Args) != 2 || programs[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: recorder manager|flux|wrangler|csi")
		os.Exit(2)
	}
	if err := programs[os.Args[1]](); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// workPeriod is how often a leader logs, so that its log can show a recovery.
const workPeriod = 3 * time.Second

func work(ctx context.Context, log func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(workPeriod):
			log()
		}
	}
}
