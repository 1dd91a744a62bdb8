package enrich

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Fluent Bit's images have no zone files

	"github.com/fluentbitklog/fluent-bit-klog/parser"
	"github.com/fluentbitklog/fluent-bit-klog/parser/election"
)

// Setting is one option as the user wrote it.
type Setting struct{ Name, Value string }

// leaderMode says which records get election state.
type leaderMode uint8

const (
	leaderKlog leaderMode = iota
	leaderOff
	leaderAll
)

// Options configure an Enricher. Make them with ParseOptions.
type Options struct {
	// Instance is the filter's name or alias in Fluent Bit.
	Instance string

	key           string
	keepOriginal  bool
	prefix        string
	omitted       fieldSet
	parseFields   bool
	maxFields     int
	maxValueBytes int
	zone          *time.Location // nil for auto
	useKlogTime   bool
	leader        leaderMode
	renewDeadline time.Duration
	streamKeys    []accessor // nil until set
	maxStreams    int
	stateFile     string
}

var defaultStreamKeys = []accessor{{"kubernetes", "docker_id"}, {"_HOSTNAME"}, {"_PID"}}

// option is a name and its setter, whose error says what is allowed.
type option struct {
	name string
	set  func(o *Options, value string) error
}

var allOptions = []option{
	{"key", func(o *Options, v string) error { return setText(&o.key, v, "the name of a key") }},
	{"keep_original", func(o *Options, v string) error { return setSwitch(&o.keepOriginal, v) }},
	{"prefix", (*Options).setPrefix},
	{"omit", (*Options).addOmitted},
	{"parse_fields", func(o *Options, v string) error { return setSwitch(&o.parseFields, v) }},
	{"max_fields", func(o *Options, v string) error { return setCount(&o.maxFields, v) }},
	{"max_value_bytes", func(o *Options, v string) error { return setCount(&o.maxValueBytes, v) }},
	{"time_zone", (*Options).setZone},
	{"use_klog_time", func(o *Options, v string) error { return setSwitch(&o.useKlogTime, v) }},
	{"leader", (*Options).setLeader},
	{"renew_deadline", (*Options).setRenewDeadline},
	{"stream_keys", (*Options).addStreamKeys},
	{"max_streams", func(o *Options, v string) error { return setCount(&o.maxStreams, v) }},
	{"state_file", func(o *Options, v string) error { o.stateFile = v; return nil }},
}

// OptionNames lists the options.
func OptionNames() []string {
	var list []string
	for _, o := range allOptions {
		list = append(list, o.name)
	}
	return list
}

// ParseOptions applies settings to the defaults. The lists omit and
// stream_keys add up when repeated, which is how a YAML list arrives.
func ParseOptions(settings []Setting) (Options, error) {
	o := Options{
		keepOriginal:  true,
		parseFields:   true,
		maxFields:     parser.DefaultMaxPairs,
		maxValueBytes: 8192,
		renewDeadline: election.DefaultRenewDeadline,
		maxStreams:    10000,
	}
	for _, s := range settings {
		i := slices.IndexFunc(allOptions, func(o option) bool { return strings.EqualFold(o.name, s.Name) })
		if i < 0 {
			return Options{}, fmt.Errorf("unknown option %q; %s", s.Name, suggest(s.Name, OptionNames()))
		}
		if err := allOptions[i].set(&o, strings.TrimSpace(s.Value)); err != nil {
			return Options{}, fmt.Errorf("option %s cannot be %q: %w", allOptions[i].name, s.Value, err)
		}
	}
	if o.streamKeys == nil {
		o.streamKeys = defaultStreamKeys
	}
	if !o.parseFields {
		o.omitted |= pairFields
	}
	return o, nil
}

// TextKey returns the key under which the Enricher looks first for the text.
func (o Options) TextKey() string { return cmp.Or(o.key, "log") }

func setText(dst *string, value, allowed string) error {
	if value == "" {
		return errors.New("use " + allowed)
	}
	*dst = value
	return nil
}

func setSwitch(dst *bool, value string) error {
	switch strings.ToLower(value) {
	case "on", "true", "yes":
		*dst = true
	case "off", "false", "no":
		*dst = false
	default:
		return errors.New("use on or off")
	}
	return nil
}

func setCount(dst *int, value string) error {
	n, err := strconv.ParseInt(value, 10, 32)
	if err != nil || n < 1 {
		return errors.New("use a whole number from 1 to 2147483647")
	}
	*dst = int(n)
	return nil
}

var prefixPattern = regexp.MustCompile(`^[\w.@:/-]*$`)

func (o *Options) setPrefix(value string) error {
	if len(value) > 64 || !prefixPattern.MatchString(value) {
		return errors.New("use up to 64 ASCII letters, digits and _ . @ : / -")
	}
	o.prefix = value
	return nil
}

func (o *Options) addOmitted(value string) error {
	for _, name := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' }) {
		f := slices.Index(defaultNames[:], strings.ToLower(name))
		if f < 0 {
			return fmt.Errorf("no field is called %q; %s", name, suggest(name, defaultNames[:]))
		}
		if field(f) == fieldFormat {
			return errors.New("klog_format marks a record as done; any other field may be omitted")
		}
		o.omitted |= 1 << f
	}
	return nil
}

var offsetPattern = regexp.MustCompile(`^(?i:UTC)?([+-])(\d\d?)(?::?([0-5]\d))?$`)

func (o *Options) setZone(value string) error {
	allowed := errors.New("use auto, an IANA name such as Europe/Berlin, or an offset such as +05:30")
	switch offset := offsetPattern.FindStringSubmatch(value); {
	case strings.EqualFold(value, "auto"):
		o.zone = nil
	case strings.EqualFold(value, "UTC") || value == "Z":
		o.zone = time.UTC
	case offset != nil:
		d, err := time.ParseDuration(offset[1] + offset[2] + "h0" + offset[3] + "m")
		if err != nil || d.Abs() > maxZoneOffset {
			return allowed
		}
		o.zone = time.FixedZone(value, int(d.Seconds()))
	default:
		zone, err := time.LoadLocation(value)
		if err != nil || value == "" {
			return allowed
		}
		o.zone = zone
	}
	return nil
}

func (o *Options) setLeader(value string) error {
	switch strings.ToLower(value) {
	case "klog":
		o.leader = leaderKlog
	case "off", "false": // YAML tools rewrite a bare off as false
		o.leader = leaderOff
	case "all":
		o.leader = leaderAll
	default:
		return errors.New("use klog, all or off")
	}
	return nil
}

func (o *Options) setRenewDeadline(value string) error {
	d, err := time.ParseDuration(value)
	if err != nil || d <= 0 || d > 24*time.Hour {
		return errors.New("use a positive duration of up to 24h, such as 10s or 1m47s")
	}
	o.renewDeadline = d
	return nil
}

func (o *Options) addStreamKeys(value string) error {
	if o.streamKeys == nil {
		o.streamKeys = []accessor{}
	}
	if strings.EqualFold(value, "none") {
		return nil
	}
	more, ok := parseAccessors(value)
	if o.streamKeys = append(o.streamKeys, more...); !ok || len(o.streamKeys) > maxStreamKeys {
		return fmt.Errorf("use none, or up to %d record accessors with commas between, such as $kubernetes['docker_id'], $_PID", maxStreamKeys)
	}
	return nil
}
