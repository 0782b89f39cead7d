#!/bin/sh
# The first process of the virtual machine. Pods are bridged onto QEMU's emulated network,
# in which only the API server's address leads anywhere. So no kube-proxy or route is needed.
export PATH=/bin GOGC=400
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t devtmpfs devtmpfs /dev
mkdir -p /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
mount -t tmpfs tmpfs /run
mount --make-rshared /

hostname localhost
brctl addbr pods
brctl addif pods eth0
ip link set pods address 52:54:00:12:34:56
for link in lo eth0 pods; do ip link set "$link" up; done
ip address add 10.96.0.15/24 dev pods

containerd > /var/log/containerd.log 2>&1 &
while [ ! -S /run/containerd/containerd.sock ]; do sleep 1; done
for archive in /images/*.tar; do ctr --namespace=k8s.io images import "$archive"; done
# What the images left in the page cache would not count against a pod's memory limit.
sync
echo 3 > /proc/sys/vm/drop_caches
kubelet --config=/etc/kubelet.json --kubeconfig=/etc/kubeconfig.json --hostname-override=localhost \
  --node-ip=10.96.0.15 --housekeeping-interval=30s > /var/log/kubelet.log 2>&1 &
wait $!
tail -n 30 /var/log/kubelet.log
