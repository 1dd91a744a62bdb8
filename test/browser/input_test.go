package browser

import (
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

type point struct{ X, Y float64 }

// at scrolls to the first match, and returns the point at a share of its width.
func (p tab) at(selector string, share float64) point {
	p.Helper()
	return value[point](p, fmt.Sprintf(`one(%[1]q).scrollIntoView({block: "nearest"}),
		((b) => ({X: b.x + b.width * %[2]f, Y: b.y + b.height / 2}))(box(%[1]q))`, selector, share))
}

func (p tab) click(selector string) {
	p.Helper()
	middle := p.at(selector, 0.5)
	p.do(chromedp.MouseClickXY(middle.X, middle.Y))
}

func (p tab) tap(selector string) {
	p.Helper()
	middle := p.at(selector, 0.5)
	p.do(chromedp.TapXY(middle.X, middle.Y))
}

func (p tab) press(keys string, modifiers ...chromedp.Modifier) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// track is the first of the chart.
const track = "#chart .track"

// drag draws the mouse along a track, between two shares of its width.
func (p tab) drag(from, to float64) {
	p.Helper()
	a, b := p.at(track, from), p.at(track, to)
	p.do(
		chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, a.X, a.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, b.X, b.Y, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, b.X, b.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// stroke is a finger's way along a track, in shares of its width.
type stroke struct{ from, to float64 }

func (p tab) touch(fingers ...stroke) {
	p.Helper()
	left, right := p.at(track, 0), p.at(track, 1)
	send := func(kind input.DispatchTouchEventType, progress float64, fingers []stroke) {
		points := []*input.TouchPoint{}
		for i, f := range fingers {
			share := f.from + (f.to-f.from)*progress
			points = append(points, &input.TouchPoint{X: left.X + (right.X-left.X)*share, Y: left.Y, ID: new(float64(i))})
		}
		if _, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points}); err != nil {
			p.Fatal(err)
		}
	}
	send(input.DispatchTouchEventTypeTouchStart, 0, fingers)
	for _, progress := range []float64{0.3, 0.6, 1} {
		send(input.DispatchTouchEventTypeTouchMove, progress, fingers)
	}
	send(input.DispatchTouchEventTypeTouchEnd, 1, nil)
}
