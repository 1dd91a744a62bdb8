package election

import (
	"bytes"
	"regexp"
	"strconv"
	"time"
)

// maxErrorBytes bounds the work on one error. What names a lease or a cause
// comes early in it.
const maxErrorBytes = 4096

// leaseName is as much of a lease's name as a line gives.
type leaseName struct {
	// Full is namespace/name. It is empty if the line gives Short, or nothing.
	Full  string `json:"name,omitempty"`
	Short string `json:"short_name,omitempty"`
}

var (
	objectNamespace = regexp.MustCompile(`\b[Nn]amespace"?: ?"?([\w.-]{0,253})`)
	objectName      = regexp.MustCompile(`\b[Nn]ame"?: ?"?([\w.-]{0,253})`)

	leaseInURL     = regexp.MustCompile(`/namespaces/([\w.-]{1,253})/(?:leases|configmaps|endpoints)/([\w.-]{1,253})`)
	leaseInError   = regexp.MustCompile(`leases\.coordination\.k8s\.io "?([\w.-]{1,253})[")]`)
	requestTimeout = regexp.MustCompile(`[?&]timeout=([0-9][0-9.hms]{0,30})`)
)

func (m *message) errorText() []byte {
	text := m.captures[slotErr]
	return text[:min(len(text), maxErrorBytes)]
}

// lease returns the lease that the message is about.
func (m *message) lease() leaseName {
	switch {
	case m.captures[slotLease] != nil:
		return leaseName{Full: string(m.captures[slotLease])}
	case m.captures[slotName] != nil:
		return leaseName{Short: string(m.captures[slotName])}
	case m.captures[slotObject] != nil:
		return leaseOfObject(m.captures[slotObject])
	}
	if found := leaseInURL.FindSubmatch(m.errorText()); found != nil {
		return leaseName{Full: string(found[1]) + "/" + string(found[2])}
	}
	return leaseName{Short: firstGroup(leaseInError, m.errorText())}
}

// leaseOfObject reads "namespace/name", or an ObjectReference as Go or JSON prints it.
func leaseOfObject(object []byte) leaseName {
	object = object[:min(len(object), maxErrorBytes)]
	var namespace, name string
	if bytes.ContainsRune(object, '{') {
		namespace, name = firstGroup(objectNamespace, object), firstGroup(objectName, object)
	} else if isWord(object) {
		slash := bytes.IndexByte(object, '/')
		namespace, name = string(object[:max(slash, 0)]), string(object[slash+1:])
	}
	if namespace == "" || name == "" {
		return leaseName{Short: name}
	}
	return leaseName{Full: namespace + "/" + name}
}

// timeout returns that of the failed request, or 0.
func (m *message) timeout() time.Duration {
	return parseDuration(firstGroup(requestTimeout, m.errorText()))
}

// deadline returns the renew deadline that the message gives, or 0. library-go
// logs no deadline, but the retries that fit into it and their period.
func (m *message) deadline() time.Duration {
	deadline := parseDuration(string(bytes.Trim(m.captures[slotDuration], "{}")))
	if retries, err := strconv.ParseUint(string(m.captures[slotRetries]), 10, 8); err == nil {
		deadline *= time.Duration(retries)
	}
	return deadline
}

// parseDuration returns 0 for all that is not a believable timing.
func parseDuration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || d > 24*time.Hour {
		return 0
	}
	return d
}

func firstGroup(re *regexp.Regexp, text []byte) string {
	if found := re.FindSubmatch(text); found != nil {
		return string(found[1])
	}
	return ""
}
