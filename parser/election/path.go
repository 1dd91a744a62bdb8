package election

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// The kubelet's names: POD_NAMESPACE_CONTAINER-ID.log, and NAMESPACE_POD_UID/CONTAINER/N.log.
	containerFile = regexp.MustCompile(`^[^_]+_([^_]+)_([^_]+)-[0-9a-f]{64}\.log`)
	podFolder     = regexp.MustCompile(`^([^_]+)_[^_]+_[0-9a-f-]{32,36}$`)
	// anonymous is a file or folder whose parent says whose log it is.
	anonymous = regexp.MustCompile(`^(\d+|current|previous|rotated|logs?|stderr|stdout)(\.|$)`)
	// helper follows a program's name in that of another, which looks after it.
	helper = regexp.MustCompile(`^-(operator|cert-syncer|recovery-controller|guard|webhook)(-|$)`)

	separators = strings.NewReplacer("_", "-", ".", "-", " ", "-")
)

// ProgramOfPath returns the program whose log a file's path says it is, or nil.
// Only the nearest telling name counts: a folder called after one program often
// holds the logs of others.
func ProgramOfPath(path string) *Program {
	parts := strings.Split(filepath.ToSlash(path), "/")
	for i, part := range slices.Backward(parts) {
		if anonymous.MatchString(part) {
			continue
		}
		if found := containerFile.FindStringSubmatch(part); found != nil {
			return ProgramOf(found[1], found[2])
		}
		if i > 0 && i < len(parts)-1 {
			if found := podFolder.FindStringSubmatch(parts[i-1]); found != nil {
				return ProgramOf(found[1], part)
			}
		}
		return programInName(separators.Replace(strings.ToLower(part)))
	}
	return nil
}

// programInName finds the longest run of whole words that names a program.
func programInName(name string) (found *Program) {
	longest := 0
	for i := range programs {
		for _, own := range append([]string{programs[i].name}, programs[i].names...) {
			_, rest, has := strings.Cut("-"+name+"-", "-"+own+"-")
			if has && len(own) > longest && programs[i].deadline != 0 && !helper.MatchString("-"+rest) {
				found, longest = &programs[i], len(own)
			}
		}
	}
	return found
}
