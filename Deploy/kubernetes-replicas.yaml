# Three pods that share a PostgreSQL database of yours. Put in your image's name, then:
#   kubectl create secret generic seedbed --from-literal=token="$(openssl rand -hex 32)" \
#     --from-literal=database-url=postgresql://USER:PASSWORD@HOST/DATABASE
#   kubectl apply --filename Deploy/kubernetes-replicas.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seedbed
spec:
  replicas: 3
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0}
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
            - name: SEEDBED_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: seedbed, key: database-url}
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
        - {name: data, emptyDir: {}}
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
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: seedbed
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: seedbed}
