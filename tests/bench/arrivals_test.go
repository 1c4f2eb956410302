package bench_test

import (
	"context"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// watchAll shows each version of every object of a kind to a function, until the spec ends.
func watchAll[T any, P interface {
	*T
	client.Object
}](ctx context.Context, see func(P)) {
	GinkgoHelper()
	objects, err := cache.New(k8s.Config, cache.Options{Scheme: k8s.Scheme()})
	Expect(err).NotTo(HaveOccurred())
	informer, err := objects.GetInformer(ctx, P(new(T)))
	Expect(err).NotTo(HaveOccurred())
	Expect(informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { see(object.(P)) },
		UpdateFunc: func(_, object any) { see(object.(P)) },
	})).Error().To(Succeed())
	go func() {
		defer GinkgoRecover()
		Expect(objects.Start(ctx)).To(Succeed())
	}()
	Expect(objects.WaitForCacheSync(ctx)).To(BeTrue())
}

// arrivals holds when objects first reached some state.
type arrivals struct {
	mu          sync.Mutex
	seen        map[client.ObjectKey]bool
	first, last time.Time
}

func (a *arrivals) note(object client.Object, arrived bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	key := client.ObjectKeyFromObject(object)
	if !arrived || a.seen[key] {
		return
	}
	if a.last = time.Now(); a.seen == nil {
		a.seen, a.first = map[client.ObjectKey]bool{}, a.last
	}
	a.seen[key] = true
}

func (a *arrivals) await(ctx context.Context, objects int) (first, last time.Time) {
	GinkgoHelper()
	Eventually(ctx, func() int {
		a.mu.Lock()
		defer a.mu.Unlock()
		first, last = a.first, a.last
		return len(a.seen)
	}).WithTimeout(patience).Should(BeNumerically(">=", objects))
	return first, last
}
