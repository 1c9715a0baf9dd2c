package subset

// Forced is the term of a column that is in every model.
const Forced = -1

// Terms divides the columns into terms, which enter and leave whole, and forced columns.
type Terms struct {
	// Columns lists each selectable term's columns.
	Columns [][]int
	// Of gives each column's term, or Forced.
	Of []int
	// Always lists the forced columns.
	Always  []int
	grouped bool
}

// NewTerms takes a label for each column: Forced, or a number that the columns of one term share.
func NewTerms(labels []int) *Terms {
	t := &Terms{Of: make([]int, len(labels))}
	index := make(map[int]int)
	for j, label := range labels {
		if label == Forced {
			t.Of[j] = Forced
			t.Always = append(t.Always, j)
			continue
		}
		term, seen := index[label]
		if !seen {
			term = len(t.Columns)
			index[label] = term
			t.Columns = append(t.Columns, nil)
		}
		t.grouped = t.grouped || seen
		t.Of[j] = term
		t.Columns[term] = append(t.Columns[term], j)
	}
	return t
}

// Singles makes each of p columns a term.
func Singles(p int) *Terms {
	labels := make([]int, p)
	for j := range labels {
		labels[j] = j
	}
	return NewTerms(labels)
}

// Prior is a prior on models.
type Prior interface {
	// LogOdds returns the log prior odds of adding term to a model of that many terms and columns.
	LogOdds(term, terms, columns int) float64
}
