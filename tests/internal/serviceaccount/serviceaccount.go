// Package serviceaccount lets a spec act as one of the installed controllers.
package serviceaccount

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/tests/internal/helm"
	"quartet.dev/tests/internal/project"
)

// Login returns the server's address with a real token of the named controller's ServiceAccount.
func Login(ctx context.Context, admin client.Client, server *rest.Config, controller string) *rest.Config {
	GinkgoHelper()
	return LoginAs(ctx, admin, server, client.ObjectKey{Namespace: helm.Namespace, Name: "quartet-" + controller})
}

// LoginAs is Login for any ServiceAccount.
func LoginAs(ctx context.Context, admin client.Client, server *rest.Config, key client.ObjectKey) *rest.Config {
	GinkgoHelper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	token := &authenticationv1.TokenRequest{}
	Expect(admin.SubResource("token").Create(ctx, account, token)).To(Succeed())
	login := rest.AnonymousClientConfig(server)
	login.BearerToken = token.Status.Token
	return login
}

// Client returns a client with that Login.
func Client(ctx context.Context, admin client.Client, server *rest.Config, controller string) client.Client {
	GinkgoHelper()
	as, err := client.New(Login(ctx, admin, server, controller), client.Options{Scheme: project.Scheme(), Mapper: admin.RESTMapper()})
	Expect(err).NotTo(HaveOccurred())
	return as
}

// Kubeconfig returns a Login as the contents of a file.
func Kubeconfig(login *rest.Config) []byte {
	GinkgoHelper()
	const name = "controller"
	contents, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: login.Host, CertificateAuthorityData: login.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: login.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
	Expect(err).NotTo(HaveOccurred())
	return contents
}
