# An evaluation in four parts, as a Kubernetes indexed Job. A restarted pod goes on where it was. -y makes the pod the only sandbox.
# When it has ended, run this wherever the volume is mounted: cst-ptc eval merge /results/part-* --out /results/all
apiVersion: batch/v1
kind: Job
metadata: { name: cst-ptc-eval }
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      containers:
        - name: eval
          image: YOUR-IMAGE-WITH-CST-PTC
          command: [sh, -c]
          args:
            - |
              part=`expr $JOB_COMPLETION_INDEX + 1`
              exec cst-ptc eval -y --models deepseek --protocols all -n 3 --shard $part/4 --out /results/part-$part
          envFrom: [{ secretRef: { name: model-keys } }]
          volumeMounts: [{ name: results, mountPath: /results }]
      volumes: [{ name: results, persistentVolumeClaim: { claimName: eval-results } }] # ReadWriteMany
