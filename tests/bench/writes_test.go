package bench_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"quartet.dev/tests/internal/helm"
)

const (
	leaseFlow = "quartet-leases"
	writeFlow = "quartet-writes"
)

// countWrites has the API server count the controllers' writes, refused ones too. It counts requests by FlowSchema,
// so they get two of their own, at the priority that they had anyway: the first takes the leases out.
func countWrites(ctx context.Context) {
	GinkgoHelper()
	for i, flow := range []struct{ name, resource string }{{leaseFlow, "leases"}, {writeFlow, flowcontrolv1.ResourceAll}} {
		Expect(k8s.Create(ctx, &flowcontrolv1.FlowSchema{
			ObjectMeta: metav1.ObjectMeta{Name: flow.name},
			Spec: flowcontrolv1.FlowSchemaSpec{
				MatchingPrecedence:         int32(8000 + i),
				PriorityLevelConfiguration: flowcontrolv1.PriorityLevelConfigurationReference{Name: "workload-low"},
				DistinguisherMethod:        &flowcontrolv1.FlowDistinguisherMethod{Type: flowcontrolv1.FlowDistinguisherMethodByUserType},
				Rules: []flowcontrolv1.PolicyRulesWithSubjects{{
					Subjects: []flowcontrolv1.Subject{{
						Kind:           flowcontrolv1.SubjectKindServiceAccount,
						ServiceAccount: &flowcontrolv1.ServiceAccountSubject{Namespace: helm.Namespace, Name: flowcontrolv1.NameAll},
					}},
					ResourceRules: []flowcontrolv1.ResourcePolicyRule{{
						Verbs:        []string{"create", "update", "patch", "delete", "deletecollection"},
						APIGroups:    []string{flowcontrolv1.APIGroupAll},
						Resources:    []string{flow.resource},
						Namespaces:   []string{flowcontrolv1.NamespaceEvery},
						ClusterScope: true,
					}},
				}},
			},
		})).To(Succeed())
	}
}

// writes returns the count so far.
func writes(ctx context.Context) float64 {
	GinkgoHelper()
	metrics, err := scrape(ctx, "/metrics")
	Expect(err).NotTo(HaveOccurred())
	dispatched := func(flow string) float64 {
		return metrics.Total("apiserver_flowcontrol_dispatched_requests_total", labels.Set{"flow_schema": flow})
	}
	Expect(dispatched(leaseFlow)).To(BeNumerically(">", 0), "the API server is not counting")
	return dispatched(writeFlow)
}
