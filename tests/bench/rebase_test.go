package bench_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/standin"
)

// checkInterval is short enough to wait for, and long enough for the checks to cost little.
const checkInterval = time.Minute

var rebases = flag.Int("rebases", 0, "The maxRunningRebases of the label rebase. The default is all Apps at once.")

var _ = DescribeTable("A moved base under layer Apps", Label("rebase"), func(ctx context.Context, instances int32, having string) {
	width := cmp.Or(*rebases, *count)
	measured := fmt.Sprintf("A moved base under %d layer Apps %s, %d at once", *count, having, width)
	newCluster(ctx)
	countWrites(ctx)
	// Each App has an extra instance during its trial.
	simulateNodes(ctx, 2**count*int(instances))
	install(ctx, routing{}, fmt.Sprintf("imageBuilder.baseCheckInterval=%s,controllers.maxRunningRebases=%d", checkInterval, width), corev1.ResourceCPU)
	freezeServices(ctx)

	base := pushBase("base", "first")
	load := keys(ctx, "load", *count)
	makeAll(ctx, load, func(ctx context.Context, key client.ObjectKey) error { return makeLayerApp(ctx, key, base, instances) })
	awaitApps(ctx, load)
	// From then on one check finds the move for all Apps, as it does for those that were not pushed just now.
	firstChecks := time.Now().Add(checkInterval * 7 / 6)

	By("rebasing with a plain client")
	first := buildsByApp(ctx)
	pushBase("floor", "floor")
	var bare time.Duration
	bareCPU := profileOf(func() { bare = rebaseBare(ctx, load, first, k8s.Registry.HostImage("floor:latest")) })
	bareCPU.record(measured + ", by the floor")

	By("moving the base")
	var noticed, pushed, served arrivals
	watchAll(ctx, func(build *v1alpha1.Build) {
		noticed.note(build, build.Status.BaseUpdate() != nil)
		pushed.note(build, build.Status.Rebased)
	})
	watchAll(ctx, func(app *v1alpha1.App) { served.note(app, app.Status.BaseUpdate.State == v1alpha1.BaseUpdated) })
	Eventually(ctx, time.Now).WithTimeout(patience).Should(BeTemporally(">", firstChecks))
	before := writes(ctx)
	pushBase("base", "fix")
	start, _ := noticed.await(ctx, 1)
	var lastImage time.Time
	profileOf(func() { _, lastImage = pushed.await(ctx, len(load)) }).record(measured)
	_, end := served.await(ctx, len(load))

	took := lastImage.Sub(start)
	judge(measured+", until each has its new image", beside(took, bare, "the floor"), "2 times", ratio(took, bare) <= 2)
	note(measured+", until each serves it", seconds(end.Sub(start)))
	note("API writes for each of those Apps", fmt.Sprintf("%.1f", (writes(ctx)-before)/float64(len(load))))

	if instances == 0 {
		By("asking image-builder for the same, with no App")
		alone := rebaseByBuilds(ctx, load, first, pushBase("other", "other"))
		judge(fmt.Sprintf("%d such rebases by image-builder alone", len(load)), beside(alone, bare, "the floor"), "2 times", ratio(alone, bare) <= 2)
	}

	var pods corev1.PodList
	Expect(k8s.List(ctx, &pods, client.HasLabels{v1alpha1.LabelBuild})).To(Succeed())
	judge("Build pods for that", fmt.Sprint(len(pods.Items)), "0", len(pods.Items) == 0)
	all := measure(ctx, fmt.Sprintf("%d layer Apps %s, rebased", len(load), having))
	builder := all[slices.IndexFunc(all, func(u usage) bool { return u.container == "image-builder" })]
	judge("Peak of image-builder for that", fmt.Sprintf("%s of %s", builder.peak, orNone(builder.limit)), "under it", builder.peak < builder.limit)
},
	Entry("with no instances, as the floor starts no pod", int32(0), "with no instances"),
	Entry("with one instance each", int32(1), "with one instance each"),
)

// pushBase pushes busybox with a layer that a word tells apart.
func pushBase(repository, word string) string {
	GinkgoHelper()
	return standin.Local().OnBusybox(repository, v1.Config{User: "1000"}, standin.Layer{"etc/patch": standin.Text(word)})
}

func makeLayerApp(ctx context.Context, key client.ObjectKey, base string, instances int32) error {
	layer, err := crane.Layer(map[string][]byte{"workspace/index.html": []byte(key.String())})
	if err != nil {
		return err
	}
	archive, err := mutate.AppendLayers(empty.Image, layer)
	if err != nil {
		return err
	}
	source := v1alpha1.SourceRepository("apps", key.Namespace, key.Name) + ":source"
	if err := crane.Push(archive, k8s.Registry.HostImage(source), append(k8s.Registry.Options(), crane.WithContext(ctx))...); err != nil {
		return err
	}
	app := newApp(key)
	app.Spec.Source, app.Spec.Build.Layer = v1alpha1.Source{Archive: k8s.Registry.Image(source)}, &v1alpha1.LayerMethod{Base: base}
	app.Spec.Placement, app.Spec.BaseUpdates = onSimulatedNodes, v1alpha1.BaseUpdatesAutomatic
	web := app.Spec.Processes[v1alpha1.WebProcess]
	web.Replicas = &instances
	app.Spec.Processes[v1alpha1.WebProcess] = web
	return k8s.Create(ctx, app)
}

func buildsByApp(ctx context.Context) map[client.ObjectKey]v1alpha1.Build {
	GinkgoHelper()
	var builds v1alpha1.BuildList
	Expect(k8s.List(ctx, &builds)).To(Succeed())
	byApp := map[client.ObjectKey]v1alpha1.Build{}
	for _, build := range builds.Items {
		byApp[client.ObjectKey{Namespace: build.Namespace, Name: build.Labels[v1alpha1.LabelApp]}] = build
	}
	return byApp
}

// rebaseByBuilds returns the time from the first of the Builds that it makes until the last has its image.
func rebaseByBuilds(ctx context.Context, load []client.ObjectKey, earlier map[client.ObjectKey]v1alpha1.Build, newBase string) time.Duration {
	GinkgoHelper()
	digest, err := crane.Digest(k8s.Registry.HostImage(path.Base(newBase)), k8s.Registry.Options()...)
	Expect(err).NotTo(HaveOccurred())
	var pushed arrivals
	watchAll(ctx, func(build *v1alpha1.Build) { pushed.note(build, build.Status.Rebased && build.OwnerReferences == nil) })

	start := time.Now()
	makeAll(ctx, load, func(ctx context.Context, key client.ObjectKey) error {
		was := earlier[key]
		build := &v1alpha1.Build{ObjectMeta: named(key), Spec: was.Spec}
		build.Spec.BaseUpdate = &v1alpha1.BaseUpdate{
			Image: was.Status.Image, Bases: []v1alpha1.BaseChange{{Name: newBase, From: was.Status.Bases[0].Digest, To: digest}},
		}
		return k8s.Create(ctx, build)
	})
	_, end := pushed.await(ctx, len(load))
	return end.Sub(start)
}

// rebaseBare is the floor: the time that the registry calls take alone. It reads the base once, and for each App reads
// the image, mounts the base's new layer, and pushes a configuration and a manifest.
func rebaseBare(ctx context.Context, load []client.ObjectKey, builds map[client.ObjectKey]v1alpha1.Build, newBase string) time.Duration {
	GinkgoHelper()
	options := append(k8s.Registry.Options(), crane.WithContext(ctx), crane.WithTransport(remote.DefaultTransport))

	start := time.Now()
	base, err := crane.Pull(newBase, options...)
	Expect(err).NotTo(HaveOccurred())
	makeAll(ctx, load, func(_ context.Context, key client.ObjectKey) error {
		repository := k8s.Registry.HostImage(v1alpha1.AppRepository("apps", key.Namespace, key.Name))
		_, digest, _ := strings.Cut(builds[key].Status.Image, "@")
		earlier, err := crane.Pull(repository+"@"+digest, options...)
		if err != nil {
			return err
		}
		layers, err := earlier.Layers()
		if err != nil {
			return err
		}
		rebased, err := mutate.AppendLayers(base, layers[len(layers)-1])
		if err != nil {
			return err
		}
		return crane.Push(rebased, repository+":floor", options...)
	})
	return time.Since(start)
}
