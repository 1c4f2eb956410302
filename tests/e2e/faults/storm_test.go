package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/cluster"
	"quartet.dev/tests/internal/match"
)

const (
	// killsEach is low because the kubelet waits 10 s before a second restart, and twice as long before each further one.
	killsEach = 2
	// maxPause is the longest time between two faults.
	maxPause = 4 * time.Second
	// registryOutage is how long the registry stays away once a build has missed it.
	registryOutage = 5 * time.Second
	// renewDeadline is how long a leader goes on without an API server.
	renewDeadline = 15 * time.Second
)

// storm is every fault, in an order and with pauses that follow from a seed.
type storm struct {
	random *rand.Rand
	began  time.Time
	// log has a line for each fault, with the work that it met.
	log []string

	mu sync.Mutex
	// away says that the API server or the registry is away now, and back is when one last returned.
	away bool
	back time.Time
}

func newStorm(seed int64) *storm {
	return &storm{random: rand.New(rand.NewPCG(uint64(seed), 0))}
}

func (s *storm) rage(ctx context.Context, t *team) {
	faults := []func(){
		func() {
			t.excuseStaleServices(ctx, func() { s.restartAPIServer(ctx, t) })
			s.note("the nodes know of new Services again")
		},
		func() { s.removeRegistry(ctx, t) },
	}
	for _, c := range controllers {
		for range killsEach {
			faults = append(faults, func() {
				leader := c.awaitLeader(ctx)
				s.strike(ctx, t, "killing "+string(c))
				kill(leader)
			})
		}
	}
	s.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })

	s.began = time.Now()
	for _, fault := range faults {
		time.Sleep(time.Duration(s.random.Int64N(int64(maxPause))))
		fault()
	}
}

// strike announces a fault, once there is work for it to disturb.
func (s *storm) strike(ctx context.Context, t *team, fault string) {
	GinkgoHelper()
	var work []string
	Eventually(ctx, func() (_ []string, err error) {
		work, err = t.underWay(ctx)
		return work, err
	}).ShouldNot(BeEmpty())
	s.note("%s during %v", fault, work)
}

func (s *storm) note(format string, args ...any) {
	line := fmt.Sprintf("%4.1fs ", time.Since(s.began).Seconds()) + fmt.Sprintf(format, args...)
	By(line)
	s.log = append(s.log, line)
}

func (s *storm) restartAPIServer(ctx context.Context, t *team) {
	before := restarts(ctx)
	s.strike(ctx, t, "restarting the API server")
	outage := s.without(cluster.APIServer, func() {
		Expect(k8s.Clientset.RESTClient().Get().AbsPath("/livez").MaxRetries(0).DoRaw(ctx)).Error().To(HaveOccurred())
	})

	// A leader that has renewed its lease since then is past the danger.
	back := time.Now()
	for _, c := range controllers {
		Eventually(Object(c.lease())).Should(HaveField("Spec.RenewTime.Time", BeTemporally(">", back)))
	}
	if outage < renewDeadline-2*time.Second {
		Expect(restarts(ctx)).To(Equal(before), "an outage of %s restarted a controller", outage)
	}
}

// removeRegistry also makes an App that cannot be built until the registry is back.
func (s *storm) removeRegistry(ctx context.Context, t *team) {
	s.strike(ctx, t, "taking the registry away")
	s.without(cluster.PlainRegistry, func() {
		late := prebuilt(t.namespace, "late", serve)
		Expect(k8s.Create(ctx, late)).To(Succeed())
		Eventually(Object(late)).Should(match.Report(v1alpha1.ReasonRegistryUnavailable, "connection refused"))
		Consistently(Object(late)).WithTimeout(registryOutage).ShouldNot(match.BeReady())
	})
}

func (s *storm) without(part cluster.Part, meanwhile func()) time.Duration {
	GinkgoHelper()
	began := time.Now()
	s.setAway(true)
	defer s.setAway(false)
	k8s.Without(part, meanwhile)
	s.note("the %s is back", part)
	return time.Since(began)
}

func (s *storm) setAway(away bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.away, s.back = away, time.Now()
}

// outageSince reports whether the API server or the registry has been away at any time since a moment.
func (s *storm) outageSince(moment time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.away || s.back.After(moment)
}
