// Command etcd is etcd 3.6, which kubeadm's flags and probes are written for.
// No package has it, and `go install` refuses its module's replace directives.
package main

import (
	"os"

	"go.etcd.io/etcd/server/v3/etcdmain"
)

func main() { etcdmain.Main(os.Args) }
