// Package programs tests the election state end to end, on recordings of real programs.
package programs
