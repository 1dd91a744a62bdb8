package main

import "testing"

func TestTermAcrossTheEndOfSummerTime(t *testing.T) {
	const journal = `Sun 2026-10-25 01:30:00 CEST node-a kube-scheduler[900]: I1025 01:30:00.000000     900 leaderelection.go:250] successfully acquired lease ops/demo
Sun 2026-10-25 03:30:00 CET node-a kube-scheduler[900]: I1025 03:30:00.000000     900 leaderelection.go:250] failed to renew lease ops/demo: timed out waiting for the condition
`
	contains(t, output(t, journal, "enrich"), `"leader_tenure_seconds":10800`)
}
