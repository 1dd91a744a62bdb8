package election

import (
	"encoding/json"
	"fmt"
	"slices"
)

// saved is a Process in JSON. Later releases must go on reading it.
type saved struct {
	facts
	Leases []lease `json:"leases"`
}

// Clone returns a copy that later entries do not change.
func (p *Process) Clone() *Process {
	clone := *p
	clone.leases = slices.Clone(p.leases)
	return &clone
}

// MarshalJSON writes all that the process has logged about its elections.
func (p *Process) MarshalJSON() ([]byte, error) {
	return json.Marshal(saved{p.facts, p.leases})
}

// UnmarshalJSON restores what MarshalJSON wrote. It keeps the exported fields.
func (p *Process) UnmarshalJSON(data []byte) error {
	var s saved
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	if len(s.Leases) > maxLeases {
		return fmt.Errorf("a process has %d leases, more than the limit of %d", len(s.Leases), maxLeases)
	}
	p.facts, p.leases = s.facts, s.Leases
	p.told = ProgramNamed(p.Told)
	p.changed()
	return nil
}
