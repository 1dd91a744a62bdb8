package main

import (
	"bufio"
	"net"
	"time"

	"github.com/vmihailenco/msgpack/v5"
)

// delivery is how lines reach Fluent Bit.
type delivery int

const (
	wholeFile  delivery = iota // tail reads a finished file at full speed
	steadyRate                 // tail follows a growing file
	oneAtATime                 // a forward input gets a message for each line
)

const steadyPerSecond = 50_000

func appendSteadily(path string, line source, lines int) error {
	const settle, step = 1500 * time.Millisecond, steadyPerSecond / 100
	time.Sleep(settle)
	ticks := time.NewTicker(time.Second / 100)
	defer ticks.Stop()
	for first := 0; first < lines; first += step {
		<-ticks.C
		if err := appendLines(path, line, first, min(first+step, lines)); err != nil {
			return err
		}
	}
	time.Sleep(settle)
	return nil
}

// forwardMessage is the Forward protocol's Message mode, which the input
// passes to the filters as a chunk of one record.
type forwardMessage struct {
	_msgpack struct{} `msgpack:",as_array"` //nolint:unused // msgpack reads the tag
	Tag      string
	Time     int64
	Record   map[string]string
	Options  map[string]string
}

func forwardEachLine(socket string, line source, lines int) error {
	var conn net.Conn
	var err error
	for range 100 {
		if conn, err = net.Dial("unix", socket); err == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(10 * time.Minute)); err != nil {
		return err
	}

	out := bufio.NewWriter(conn)
	encoder := msgpack.NewEncoder(out)
	encoder.UseCompactInts(true)
	for i := range lines {
		message := forwardMessage{Tag: "kube.demo", Time: time.Now().Unix(), Record: map[string]string{"log": line(i)}, Options: map[string]string{}}
		if i == lines-1 {
			message.Options["chunk"] = "last"
		}
		if err := encoder.Encode(&message); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	var acknowledgement map[string]string
	err = msgpack.NewDecoder(conn).Decode(&acknowledgement)
	time.Sleep(1500 * time.Millisecond) // for the last flush
	return err
}
