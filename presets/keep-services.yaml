title:
  en: Ask before publishing, or deleting in clouds, clusters, databases and services
  zh: 发布，或在云、集群、数据库和服务中删除前先询问
rules:
  - id: loss-publish
    decision: ask
    default: true
    subcommands:
      [npm publish, pnpm publish, yarn publish, bun publish, lerna publish, changeset publish, deno publish, jsr publish,
       cargo publish, uv publish, poetry publish, pdm publish, hatch publish, flit publish, maturin publish, twine upload,
       gem push, nuget push, dotnet nuget push, mvn deploy, mvnw deploy, gradle publish, gradlew publish, sbt publish,
       dart pub publish, flutter pub publish, pod trunk push, cabal upload --publish, vsce publish, ovsx publish,
       docker push, podman push, docker --push, helm push, ansible-galaxy publish, gh release create, glab release create,
       goreleaser release, semantic-release]
    without: [--help, -h, --dry-run, --snapshot, --draft]
    reason: It publishes a version for others to fetch, which cannot be taken back. Pack or build it locally, or add --dry-run.

  - id: loss-publish
    decision: ask
    default: true
    subcommands: [npm unpublish, pnpm unpublish, npm deprecate, npm owner rm, npm dist-tag rm, cargo yank, gem yank]
    without: [--help, -h, --dry-run, --undo]
    reason: It withdraws a published version or an owner, and breaks those who depend on it. Publish a newer version instead.

  - id: loss-infrastructure
    decision: ask
    default: true
    subcommands:
      [terraform destroy, terraform apply -destroy, terraform apply -auto-approve, terraform apply --auto-approve, terraform state push,
       terraform force-unlock, tofu destroy, tofu apply -destroy, tofu apply -auto-approve, tofu state push, tofu force-unlock,
       terragrunt destroy, terragrunt apply -auto-approve, pulumi destroy, pulumi down, pulumi up --yes, pulumi up -y, cdk destroy]
    without: [--help, -help, -h, --preview-only]
    reason: It can destroy live infrastructure with its data, unreviewed. `plan`, `preview` or `diff` shows what would go.

  - id: loss-containers
    decision: ask
    default: true
    subcommands:
      [docker compose down -v, docker compose down --volumes, docker-compose down -v, docker-compose down --volumes,
       podman compose down -v, podman-compose down -v, podman system reset]
    without: [--help, --dry-run]
    reason: It deletes the volumes, with the databases in them. Without -v, they are kept.

  # Any program, by its verb. Those left out delete only what can be installed or built again, take these words as names,
  # or are the project's own programs.
  - id: loss-resource
    decision: ask
    default: true
    subcommands:
      - "* delete"
      - "* delete-*"
      - "* delete_*"
      - "* *-delete"
      - "* *-delete-*"
      - "* del"
      - "* destroy"
      - "* destroy-*"
      - "* remove"
      - "* remove-*"
      - "* remove_*"
      - "* rm"
      - "* rmi"
      - "* rmr"
      - "* rb"
      - "* drop"
      - "* drop-*"
      - "* purge"
      - "* purge-*"
      - "* purge_*"
      - "* prune"
      - "* wipe"
      - "* erase"
      - "* expunge"
      - "* truncate"
      - "* flush"
      - "* terminate"
      - "* terminate-*"
      - "* teardown"
      - "* revoke"
      - "* revoke-*"
      - "* deregister*"
      - "* unregister"
      - "* --delete"
      - "* --delete-*"
      - "*-delete-*"
      - aws schedule-key-deletion
      - aws close-account
      - aws unsubscribe
      - aws release-address
      - helm uninstall
      - helm un
      - kubectl drain
      - kubectl replace --force
      - kubectl apply --prune
      - kubeadm reset
      - velero uninstall
      - flux uninstall
      - istioctl uninstall
      - docker swarm leave
      - gh repo archive
      - rabbitmqctl *reset
      - rabbitmqctl clear_*
      - rabbitmqctl forget_cluster_node
      - kafka-consumer-groups* --reset-offsets --execute
      - deck reset
      - vault disable
      - algolia clear
      - splunk clean
    except:
      [git, find, rsync, tr, tar, zip, 7z*, npm, pnpm, yarn, bun, deno, pip*, uv, poetry, pdm, conda, mamba, micromamba, cargo, rustup, go, gem, bundle,
       composer, dotnet remove, dotnet sln, dart, flutter, swift, brew, apt*, dnf, yum, apk, zypper, snap, flatpak, nix*, asdf, mise, nvm, pyenv,
       pytest, jest, vitest, mocha, playwright, rspec, phpunit, ctest, man, info, tldr, apropos, tmux, jj, hg, svn, pre-commit, cst-ptc,
       ./*, bin/*, build/*, target/*, node, tsx, ts-node, python*, ruby, php,
       gh alias, gh extension, helm repo, helm plugin, kubectl config, docker context, docker buildx, docker builder, gcloud components, az extension]
    without: [--help, -help, help, --dry-run, --dryrun, --dry-run=client, --dry-run=server, --dry-run=true, --what-if, --generate-cli-skeleton]
    reason: It deletes something in a cloud, a cluster or a service, where no undo reaches. List or describe it first, or use the tool's --dry-run.

  - id: loss-backups
    decision: ask
    default: true
    subcommands:
      [rclone sync, rclone bisync, rclone move, rclone moveto, rclone deletefile, rclone cleanup, rclone dedupe, rclone rmdir*,
       restic forget, borg compact, borg recreate, borg rdelete, gsutil rsync -d, mc mirror --remove, aws s3 mv --recursive]
    without: [--help, --dry-run, --dryrun, -n]
    reason: It deletes backups or stored files that may have no other copy. Copy instead, or see what would go with --dry-run.

  - id: loss-remote-files
    decision: ask
    default: true
    subcommands: [rsync --delete --remote]
    without: [--help, --dry-run]
    reason: It deletes files on another machine, where no undo reaches. `rsync --dry-run` lists them.

  - id: loss-secret
    decision: ask
    default: true
    subcommands: [aws secretsmanager put-secret-value, aws secretsmanager update-secret, aws ssm put-parameter --overwrite, stripe roll, ssh-add -D]
    without: [--help, help]
    reason: It replaces a secret that running services use, and the old value may be lost. Store the new one under another name.

  - id: loss-request
    decision: ask
    default: true
    requests: &deleting
      [DELETE *, "P* */delete", "P* */delete/*", "P* */delete?*", "P* */delete-*", "P* */delete_*", "P* */_delete*", "P* */doDelete*",
       "P* */destroy*", "P* */purge*", "P* *:batchDelete*"]
    without: ["localhost:*", "127.0.0.1:*", "http://localhost:*", "http://127.0.0.1:*"]
    reason: It deletes something in a service, where no undo reaches. A GET of the same address shows what would go.

  # A server that a session started keeps its data in the workspace.
  - id: loss-request
    decision: ask
    default: true
    undoable: false
    requests: *deleting
    reason: It deletes something in a service, and no undo stands behind it. A GET of the same address shows what would go.

  - id: loss-data
    decision: ask
    default: true
    statements: &destroying
      [drop *, "* drop table *", "* drop column *", "* drop partition *", alter table * drop *, truncate *, delete *, "* delete from *",
       flushall*, flushdb*, del *, unlink *, "*.drop(*", "*.dropDatabase(*", "*.dropIndex*", "*.dropUser(*", "*.deleteMany(*", "*.remove(*"]
    subcommands:
      [dropdb, dropuser, pg_restore --clean, pg_restore -c, mongorestore --drop, prisma migrate reset, prisma --force-reset,
       prisma --accept-data-loss, rails db drop, rails db purge, rails db reset, rake db reset, rails db schema load, supabase db reset, heroku pg reset, flyway clean,
       liquibase dropAll, python* flush, manage.py flush, php artisan db wipe, kafka-* --delete,
       php artisan migrate fresh, php artisan migrate reset, php artisan migrate refresh]
    except: [sqlite3, duckdb]
    without: [--help]
    reason: It deletes data in a database, where no undo reaches. Count the rows with a SELECT, and take a dump first.

  # These keep their data in a file.
  - id: loss-data
    decision: ask
    default: true
    undoable: false
    statements: *destroying
    reason: It deletes data in a database, and no undo stands behind it. Count the rows with a SELECT, and copy the file first.
