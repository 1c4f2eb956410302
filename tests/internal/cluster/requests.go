package cluster

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/model/v1alpha1"
)

// Answer requests a path from port 80 of a Service, through the API server's proxy.
func (c *Cluster) Answer(ctx context.Context, namespace, service, path string) (string, error) {
	body, err := c.Clientset.CoreV1().Services(namespace).ProxyGet("http", service, "80", path, nil).DoRaw(ctx)
	return string(body), err
}

// GatewayAnswer requests a URL from the cluster's Gateway, whatever host and port the URL names.
func (c *Cluster) GatewayAnswer(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	gateway := net.JoinHostPort("127.0.0.1", variable("GATEWAY_PORT"))
	httpClient := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, gateway)
		},
	}}
	response, err := httpClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", url, response.Status)
	}
	return string(body), err
}

// Traffic is a pod that requests / from a Service about ten times a second, through kube-proxy, for at most
// 10,000 requests.
type Traffic struct {
	cluster *Cluster
	pod     *corev1.Pod
}

// Tally is what came of the requests so far.
type Tally struct {
	// Answers counts the successful requests by the first line of their body.
	Answers map[string]int
	// Failures holds the time and the error of each other request.
	Failures []string
}

const trafficScript = `trap exit TERM
for i in $(seq 10000); do
  if body=$(timeout 10 wget -qO- "$URL" 2>&1); then echo "ok ${body%%
*}"; else echo "failed $(date +%T)" $body; fi
  sleep 0.1
done`

// StartTraffic starts steady requests, and returns once one has been answered.
func (c *Cluster) StartTraffic(ctx context.Context, namespace, serviceName string) *Traffic {
	GinkgoHelper()
	// A Service's rules reach each node a moment after its endpoints exist, which is not the app's failure.
	const awaitRules = `for i in $(seq 100); do timeout 2 wget -qO- "$URL" >/dev/null 2>&1 && break; sleep 0.1; done; `

	var service corev1.Service
	Expect(c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: serviceName}, &service)).To(Succeed())
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "traffic-"},
		Spec: v1alpha1.Runtime{Image: c.Registry.Image("busybox:latest")}.PodSpec(
			v1alpha1.Run{Command: awaitRules + trafficScript}, v1alpha1.Resources{},
			corev1.EnvVar{Name: "URL", Value: "http://" + service.Spec.ClusterIP + "/"}),
	}
	pod.Spec.RestartPolicy = corev1.RestartPolicyNever
	Expect(c.Create(ctx, pod)).To(Succeed())

	traffic := &Traffic{cluster: c, pod: pod}
	Eventually(ctx, traffic.Tally).Should(HaveField("Answers", Not(BeEmpty())))
	return traffic
}

// Pod returns the pod that makes the requests.
func (t *Traffic) Pod() client.ObjectKey { return client.ObjectKeyFromObject(t.pod) }

// Stop ends the requests, and with them their tally.
func (t *Traffic) Stop(ctx context.Context) error { return t.cluster.Delete(ctx, t.pod) }

// Tally counts the requests so far.
func (t *Traffic) Tally(ctx context.Context) (Tally, error) {
	log, err := t.cluster.Logs(ctx, t.pod.Namespace, t.pod.Name, "")
	tally := Tally{Answers: map[string]int{}}
	for line := range strings.Lines(log) {
		switch outcome, detail, _ := strings.Cut(strings.TrimSpace(line), " "); outcome {
		case "ok":
			tally.Answers[detail]++
		case "failed":
			tally.Failures = append(tally.Failures, detail)
		}
	}
	return tally, err
}
