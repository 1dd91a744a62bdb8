// Package browser tries the page of `klogctl timeline --html` in Chromium, with
// real input events. It needs dist/klogctl, and chromium on PATH or in CHROMIUM.
package browser

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const klogctl = "../../dist/klogctl"

// browser is the context of the one Chromium, in which each test opens a tab.
var browser context.Context

func TestMain(m *testing.M) {
	if err := withBrowser(m); err != nil {
		fmt.Fprintln(os.Stderr, "cannot start Chromium:", err)
		os.Exit(1)
	}
}

func withBrowser(m *testing.M) error {
	// chromedp turns the sandbox off for root alone, who cannot have one.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	browser, stop = chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(browser); err != nil {
		return err
	}
	m.Run()
	return nil
}

// writePage runs klogctl, and returns the page's address and the finished process.
func writePage(t *testing.T, args ...string) (string, *os.ProcessState) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "timeline.html")
	// A fault that takes quadratic memory must not get far.
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	command := exec.CommandContext(ctx, klogctl, append([]string{"timeline", "--now", "2026-12-31T00:00:00Z", "--html", path}, args...)...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("klogctl: %v\n%s", err, output)
	}
	return "file://" + path, command.ProcessState
}
