// Package metric reads Prometheus metrics.
package metric

import (
	"bytes"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Families are metrics by name.
type Families map[string]*dto.MetricFamily

// Gather returns the metrics of all the controllers that run in this process.
func Gather() Families {
	ginkgo.GinkgoHelper()
	gathered, err := metrics.Registry.Gather()
	Expect(err).NotTo(HaveOccurred())
	families := Families{}
	for _, family := range gathered {
		families[family.GetName()] = family
	}
	return families
}

// Parse reads what a metrics endpoint serves.
func Parse(text []byte) (Families, error) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	return parser.TextToMetricFamilies(bytes.NewReader(text))
}

// Series returns those of a metric that have the labels.
func (f Families) Series(name string, want labels.Set) (found []*dto.Metric) {
	for _, series := range f[name].GetMetric() {
		if labels.SelectorFromValidatedSet(want).Matches(Labels(series)) {
			found = append(found, series)
		}
	}
	return found
}

// Total adds up those series of a counter that have the labels.
func (f Families) Total(counter string, want labels.Set) (sum float64) {
	for _, series := range f.Series(counter, want) {
		sum += series.GetCounter().GetValue()
	}
	return sum
}

// Labels returns those of a series.
func Labels(series *dto.Metric) labels.Set {
	set := labels.Set{}
	for _, pair := range series.GetLabel() {
		set[pair.GetName()] = pair.GetValue()
	}
	return set
}
