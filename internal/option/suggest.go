package option

import (
	"fmt"
	"slices"
	"strings"
)

// suggest lists the allowed names, after the nearest if it may be what was meant.
func suggest(wrong string, allowed []string) string {
	wrong = strings.ToLower(wrong)
	nearest := slices.MinFunc(allowed, func(a, b string) int {
		return editDistance(wrong, a) - editDistance(wrong, b)
	})
	list := strings.Join(allowed, ", ")
	if editDistance(wrong, nearest) > (len(nearest)+2)/3 {
		return "allowed: " + list
	}
	return fmt.Sprintf("did you mean %q? Allowed: %s", nearest, list)
}

// editDistance is Levenshtein's.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
