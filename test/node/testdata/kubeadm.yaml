apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
# On 443 the API server also answers at its Service's address.
localAPIEndpoint: {advertiseAddress: 10.77.0.1, bindPort: 443}
nodeRegistration: {name: cp1, criSocket: "unix:///run/containerd/containerd.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
imageRepository: node.test
# At the default level it logs nothing after its win, so its log would never rotate.
scheduler:
  extraArgs: [{name: v, value: "2"}]
