package app

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"quartet.dev/model/v1alpha1"
)

var _ = Describe("News of a Build", func() {
	type status = v1alpha1.BuildStatus
	running, succeeded := v1alpha1.Progress{Phase: v1alpha1.PhaseRunning}, v1alpha1.Progress{Phase: v1alpha1.PhaseSucceeded}

	DescribeTable("goes first only if a developer waits for it", func(update *v1alpha1.BaseUpdate, was, is status, first bool) {
		spec := v1alpha1.BuildSpec{BaseUpdate: update}
		news := event.UpdateEvent{ObjectOld: &v1alpha1.Build{Spec: spec, Status: was}, ObjectNew: &v1alpha1.Build{Spec: spec, Status: is}}
		Expect(awaitedNews.Update(news)).To(Equal(first))
	},
		Entry("its end", nil, status{}, status{Progress: succeeded}, true),
		Entry("a new commit", &v1alpha1.BaseUpdate{}, status{Progress: succeeded}, status{Progress: succeeded, LatestCommit: "next"}, true),
		Entry("the answer to a restart", &v1alpha1.BaseUpdate{}, status{Progress: succeeded}, status{Progress: succeeded, ImageCheck: "now"}, true),
		Entry("its start", nil, status{}, status{Progress: running}, false),
		Entry("a moved base", nil, status{Progress: succeeded}, status{Progress: succeeded, Bases: []v1alpha1.Base{{LatestDigest: "b"}}}, false),
		Entry("the end of a base update", &v1alpha1.BaseUpdate{}, status{}, status{Progress: succeeded}, false),
	)
})
