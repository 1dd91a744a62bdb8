package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/fluentbitklog/fluent-bit-klog/cmd/klogctl/internal/report"
)

const standardInput = "-"

func (c console) open(path string) (io.ReadCloser, error) {
	if path == standardInput {
		return io.NopCloser(c.in), nil
	}
	return os.Open(path)
}

// unreadable names an input and says, once, what is wrong with it.
func (c console) unreadable(path string, err error) {
	var pathError *fs.PathError
	if errors.As(err, &pathError) && pathError.Path == path {
		err = pathError.Err
	}
	if path == standardInput {
		path = "standard input"
	}
	c.warn(report.Printable(fmt.Sprintf("%s: %v", path, err)))
}
