// Package compat holds the code to what was released: its output for
// test/logs, its state files, its exported names, and the direction of imports.
//
// After an intended change of output, accept it and read the diff:
//
//	go test ./test/compat -update && git diff test/compat
//
// Most fields are pinned by a digest. To see which records differ, run with
// -dump DIR before and after the change, and compare the two folders.
package compat
