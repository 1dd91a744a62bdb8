package chunks

import "fmt"

// AccessLine returns a made-up line of a web server's access log.
func AccessLine(i int) string {
	return fmt.Sprintf(`10.244.%d.%d - - [25/Dec/2026:11:42:%02d +0000] "GET /api/orders/%d?expand=items HTTP/1.1" 200 %d "-" "shop-client/2.4"`,
		i%7, i%251, i%60, 100000+i*37%90000, 200+i%4000)
}

// ServiceLine returns a made-up JSON line, in turn as zap, slog and pino write one.
func ServiceLine(i int) string {
	starts := [...]string{
		`{"level":"info","ts":1798198963.%06d,"caller":"orders/http.go:88"`,
		`{"time":"2026-12-25T11:42:43.%06dZ","level":"INFO"`,
		`{"level":30,"time":1798198%06d,"pid":1,"hostname":"orders-7d9f"`,
	}
	return fmt.Sprintf(starts[i%len(starts)]+`,"msg":"request served","path":"/api/orders/%d","status":200,"took_ms":%d}`,
		i%1000000, 100000+i*37%90000, i%90)
}
