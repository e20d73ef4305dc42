# One pod with SQLite on a volume. Put in your image's name, then:
#   kubectl create secret generic seedbed --from-literal=token="$(openssl rand -hex 32)"
#   kubectl apply --filename Deploy/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seedbed
spec:
  # One process owns the data folder, so the old pod has to end before the new one starts.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: seedbed}
  template:
    metadata:
      labels: {app: seedbed}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise every mount would open the data folder's files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: seedbed
          image: registry.example.com/seedbed:2.0.0
          ports:
            - {name: http, containerPort: 8080}
          env:
            - name: SEEDBED_TOKEN
              valueFrom:
                secretKeyRef: {name: seedbed, key: token}
            # The volume's top is root's and holds lost+found. A folder that Seedbed makes itself has mode 0700.
            - {name: SEEDBED_DATA, value: /data/seedbed}
            # The default is a loop for each usable core, which may be all of the node's.
            - {name: SEEDBED_WORKERS, value: "2"}
          # Nothing answers until the seeding is done.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: seedbed}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: seedbed
spec:
  selector: {app: seedbed}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: seedbed
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
