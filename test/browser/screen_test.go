package browser

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const fitsTheWidth = `innerWidth === 390 && all("main *, #panel *").filter((e) => e.checkVisibility() && !e.matches("bdi"))
	.every((e) => e.getBoundingClientRect().right <= 390)`

func TestAPhoneShowsWhoAndWhy(t *testing.T) {
	p := open(t, phone, week(t))
	p.check("nothing is wider than the screen", fitsTheWidth)
	p.shows("tbody tr:last-child", twoReplicas(299), "lost, deadline_exceeded")
	p.check("no cell runs into the next", `all("tbody tr:last-child td").every((cell) => cell.scrollWidth <= cell.clientWidth + 1)`)
	p.check("the lanes' names are whole", `all("#chart .name").every((name) => name.scrollWidth <= name.clientWidth)`)
	p.check("the last loss is whole", pinsApart)

	for zoom := range 14 {
		if labels := p.texts("#axis span"); len(labels) < 2 || zoom == 0 && len(labels) < 4 {
			t.Errorf("the axis of %v has the labels %q", p.zoom(), labels)
		}
		p.tap("#zoom-in")
	}
	p.inSight("#show-all")
	p.tap("#show-all")
	p.tap("tbody tr:last-child")
	p.shows("#panel", "failed to renew lease")
	p.check("nothing in the panel is wider than the screen", fitsTheWidth)
}

// leastContrast is WCAG's ratio for the text that has the lowest, against the nearest background colour.
const leastContrast = `(() => {
	const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
	const luminance = (colour) => channels(colour).slice(0, 3).map((c) => c / 255)
		.map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4).reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = (e) => channels(getComputedStyle(e).backgroundColor)[3] === 0 ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
	return Math.min(...all("body *").filter((e) => e.checkVisibility() && e.firstChild instanceof Text && e.firstChild.data.trim() && !e.matches(".symbol"))
		.map((e) => luminance(getComputedStyle(e).color) / luminance(behind(e))).map((ratio) => Math.max(ratio, 1 / ratio)));
})()`

func TestTextIsLegibleInLightAndDark(t *testing.T) {
	p := open(t, wide, everyMark(t))
	p.click("tbody tr")
	papers := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		papers[value[string](p, "getComputedStyle(document.body).backgroundColor")] = true
		if contrast := value[float64](p, leastContrast); contrast < 4.5 {
			t.Errorf("%s: some text has a contrast of %.2f", scheme, contrast)
		}
	}
	if len(papers) != 2 {
		t.Error("light and dark look the same")
	}
}
