// Package version names the build of the plugin and of klogctl.
package version

// Version is set by the Makefile at link time.
var Version = "devel"
