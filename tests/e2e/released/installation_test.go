package released_test

import (
	"context"
	"fmt"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chartutil"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/tests/internal/helm"
	"quartet.dev/tests/internal/installation"
)

// version is a checkout whose images are in the registry.
type version struct {
	checkout
	registry string
}

func build(ctx context.Context, source checkout) version {
	GinkgoHelper()
	return version{checkout: source, registry: source.pushImages(ctx)}
}

// values returns the operator's values file, with others on top. Between versions only the place of the images changes.
func (v version) values(ctx context.Context, files ...string) chartutil.Values {
	GinkgoHelper()
	platform, _ := k8s.Platforms(ctx)
	return helm.Values(append([]string{fmt.Sprintf(`
image: {registry: %q}
platforms: [%s]
registry: {repository: %q, insecure: true}
gateway: {name: local, namespace: gateway}
domain: localhost
jobTaskRunner: {pauseImage: %q}`,
		v.registry, platform, k8s.Registry.Image("apps"), k8s.Registry.Image("pause:latest"))}, files...)...)
}

// expectInstalled waits until the cluster has this version's CRDs, and runs its controllers and no others.
func (v version) expectInstalled(ctx context.Context) {
	GinkgoHelper()
	for _, crd := range v.crds() {
		Expect(Object(crd.DeepCopy())()).To(HaveField("Spec.Versions", BeComparableTo(crd.Spec.Versions)), crd.Name)
	}
	installation.Await(ctx, k8s)
	Eventually(ctx, installation.Pods).WithArguments(k8s).Should(HaveEach(
		HaveField("Spec.Containers", HaveEach(HaveField("Image", HavePrefix(v.registry+"/"))))))
}

// emptyCluster removes Quartet, and installs it again as it was when the calling Ginkgo node's scope ends.
func emptyCluster(ctx context.Context) *helm.Client {
	GinkgoHelper()
	installation.TakeOver(ctx, k8s)
	// Helm keeps the CRDs, and the released version must not inherit a newer field or kind.
	for _, crd := range thisCheckout().crds() {
		Expect(k8s.Delete(ctx, &crd)).To(Succeed())
		Eventually(Get(&crd)).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	}
	return helm.New(os.Getenv("KUBECONFIG"))
}
