// Package version names the build of the plugin and of klogctl.
package version

import "runtime/debug"

// Version is set by the Makefile at link time. Without that it is the module's, as after `go install`.
var Version = "devel"

func init() {
	if info, ok := debug.ReadBuildInfo(); ok && Version == "devel" && info.Main.Sum != "" {
		Version = info.Main.Version
	}
}
