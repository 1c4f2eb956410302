// Package bench_test measures the installed chart. A spec fails only if it cannot measure: a missed target is a row
// in the table.
package bench_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// patience bounds each wait for a whole load.
const patience = 45 * time.Minute

var (
	count        = flag.Int("apps", 1000, "How many Apps make the standard load. Every other load is in proportion.")
	perNamespace = flag.Int("per-namespace", 100, "How many of a load's items share a namespace.")
)

func TestBench(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Bench")
}

var (
	targets   = table{head: []string{"Measure", "Result", "Target", "Met"}}
	footprint = table{head: []string{"Load", "Container", "Anonymous", "Working set", "Peak", "Request", "Limit", "CPU time"}}
	profiles  = table{head: []string{"Load", "Program", "CPU time"}}
)

var _ = ReportAfterSuite("tables", func(Report) {
	for _, t := range []table{targets, footprint, profiles} {
		if len(t.rows) > 0 {
			fmt.Printf("\n%s", t)
		}
	}
})

// table prints as Markdown.
type table struct {
	head []string
	rows [][]string
}

// add also prints the row, since a run is long.
func (t *table) add(cells ...string) {
	fmt.Print(row(cells))
	t.rows = append(t.rows, cells)
}

func (t table) String() string {
	var text strings.Builder
	text.WriteString(row(t.head) + strings.Repeat("|---", len(t.head)) + "|\n")
	for _, cells := range t.rows {
		text.WriteString(row(cells))
	}
	return text.String()
}

func row(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// judge records a result that has a target.
func judge(measure, result, target string, met bool) {
	verdict := "**no**"
	if met {
		verdict = "yes"
	}
	targets.add(measure, result, target, verdict)
}

// note records a result that has none.
func note(measure, result string) { targets.add(measure, result, "", "") }

func ratio[T ~int64 | ~float64](a, b T) float64 { return float64(a) / float64(b) }

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }

// beside describes a time by another.
func beside(took, other time.Duration, name string) string {
	return fmt.Sprintf("%s, %.2f times %s's %s", seconds(took), ratio(took, other), name, seconds(other))
}
