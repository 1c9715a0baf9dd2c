package prior

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// kinds registers each prior under its name in JSON.
var kinds = map[string]func() Prior{
	"normal":     func() Prior { return new(Normal) },
	"spike_slab": func() Prior { return new(SpikeSlab) },
	"ssvs":       func() Prior { return new(SSVS) },
	"lasso":      func() Prior { return new(Lasso) },
	"horseshoe":  func() Prior { return new(Horseshoe) },
}

// Parse reads a prior from a JSON object that holds its "kind" and its arguments.
func Parse(text []byte) (Prior, error) {
	var fields map[string]json.RawMessage
	var kind string
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, fmt.Errorf("prior: %w", err)
	}
	if err := json.Unmarshal(fields["kind"], &kind); err != nil || kinds[kind] == nil {
		return nil, fmt.Errorf("the prior's kind must be one of %q, not %s", slices.Sorted(maps.Keys(kinds)), fields["kind"])
	}
	delete(fields, "kind")
	arguments, err := json.Marshal(fields)
	if err != nil {
		return nil, fmt.Errorf("prior: %w", err)
	}
	prior, decoder := kinds[kind](), json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	if selection, ok := prior.(interface{ expectSlab() }); ok && fields["slab"] != nil {
		selection.expectSlab()
	}
	if err := decoder.Decode(prior); err != nil {
		return nil, fmt.Errorf("%s prior: %w", kind, err)
	}
	return prior, nil
}
