package pipeline

import (
	"encoding/json"
	"sync/atomic"

	"github.com/fluentbitklog/fluent-bit-klog/internal/stream"
	"github.com/fluentbitklog/fluent-bit-klog/plugin/statefile"
)

// stateFile keeps a Table on disk.
type stateFile struct {
	*statefile.File
	streams *stream.Table
	latest  atomic.Pointer[stream.Saved]
}

func openStateFile(path string, streams *stream.Table, warn func(message string)) (*stateFile, error) {
	file, err := statefile.Open(path, warn)
	if err != nil {
		return nil, err
	}
	if err := file.Load(streams.Restore); err != nil {
		file.Close()
		return nil, err
	}
	return &stateFile{File: file, streams: streams}, nil
}

// start writes the file, so that it is there and a full disk is reported at once.
func (f *stateFile) start() {
	f.update()
	f.Start(func() ([]byte, error) { return json.Marshal(f.latest.Load()) })
	f.Save()
}

func (f *stateFile) update() { f.latest.Store(f.streams.Snapshot()) }
