title:
  en: Ask before work is thrown away, or history rewritten
  zh: 丢弃工作成果或改写历史前先询问
# A rule with `undoable: false` is silent where undo can take the call back.
rules:
  - id: loss-git-changes
    decision: ask
    default: true
    undoable: false
    subcommands:
      - git reset --hard
      - git reset --merge
      - git restore --worktree
      - git checkout --worktree
      - git checkout --force
      - git switch --force
      - git switch --discard-changes
      - git checkout-index --force
      - git read-tree --reset -u
      - git rm --force
      - git submodule deinit --force
      - git submodule update --force
    without: [--help, -h, --dry-run, --cached]
    reason: It throws away changes that are not committed, and no undo stands behind it. `git stash` sets them aside instead.

  - id: loss-git-untracked
    decision: ask
    default: true
    undoable: false
    subcommands: [git clean]
    without: [--help, -h, --dry-run]
    reason: It deletes files of which git has no copy. `git clean -n` lists them, and `git stash -u` sets them aside.

  # Another worktree's files are outside what undo covers.
  - id: loss-git-worktree
    decision: ask
    default: true
    subcommands: [git worktree remove --force]
    without: [--help, -h]
    reason: It deletes a worktree with its uncommitted changes. Without --force, git removes only a clean one.

  - id: loss-git-stash
    decision: ask
    default: true
    undoable: false
    subcommands: [git stash drop, git stash clear]
    without: [--help, -h]
    reason: It deletes stashed changes. `git stash pop` or `git stash branch NAME` brings them back first.

  - id: loss-git-branch
    decision: ask
    default: true
    undoable: false
    subcommands: [git branch --force, git update-ref --delete]
    without: [--help, -h]
    reason: Commits that only this branch holds would be lost. `git branch -d` deletes only what is merged, and a new name overwrites nothing.

  - id: loss-git-history
    decision: ask
    default: true
    undoable: false
    subcommands: [git filter-branch, git filter-repo, git lfs migrate]
    without: [--help, -h, --dry-run, --analyze, info]
    reason: It rewrites every commit, and the old history is lost. Try it in a fresh clone.

  # Undo, too, needs the objects that these delete.
  - id: loss-git-recovery
    decision: ask
    default: true
    subcommands: [git reflog expire, git reflog delete, git reflog drop, git prune, git gc --prune=now, git gc --prune=all]
    without: [--help, -h, --dry-run]
    reason: It deletes the records from which lost commits are recovered. A plain `git gc` keeps the recent ones.

  - id: loss-git-remote
    decision: ask
    default: true
    subcommands: [git push --force, git push --mirror]
    without: [--help, -h, --dry-run]
    reason: It overwrites the remote's history, with any commits that others have pushed. `git push --force-with-lease` stops if there are some.

  - id: loss-git-remote
    decision: ask
    default: true
    subcommands: [git push --delete, git push --prune]
    without: [--help, -h, --dry-run]
    reason: It deletes branches or tags on the remote, for everyone. `git push --dry-run` shows which.

  - id: loss-folder
    decision: ask
    default: true
    undoable: false
    recursive: true
    except: [$TMP, //tmp, //var/tmp, //private/tmp]
    reason: It deletes this folder with all that is in it, and no undo stands behind it. `git rm -r` deletes only what is committed, or move the folder aside.

  - id: loss-unset-variable
    decision: ask
    default: true
    subcommands: [rm -r]
    unknown: ["$*/*"]
    without: ["${*:?*", "${*:-*", "$(*"]
    reason: If the variable is empty, it deletes from the root of the file system. Spell the path out, or write "${NAME:?}", which stops the command.

  - id: loss-unknown-folder
    decision: ask
    default: true
    undoable: false
    subcommands: [rm -r]
    unknown: "*"
    reason: It deletes whole folders that are known only when it runs, and no undo stands behind it. List them first, then name them.

  - id: loss-found-files
    decision: ask
    default: true
    undoable: false
    subcommands: [find delete, shred, rsync --delete, rimraf, del-cli]
    except: [find /tmp/*, find /var/tmp/*, rimraf node_modules, rimraf dist]
    without: [--help, --dry-run]
    reason: It deletes files, and no undo stands behind it. List them first, with `find -print` or `rsync --dry-run`, then delete them by name.

  - id: loss-remote-files
    decision: ask
    default: true
    remote: true
    subcommands: [rm -r]
    reason: It deletes whole folders on another machine or in a container, where nothing can be taken back. Move them aside with `mv`.

  - id: loss-disk
    decision: ask
    default: true
    subcommands:
      [mkfs*, mke2fs, mkswap, wipefs -a, wipefs --all, blkdiscard, sgdisk --zap*, sgdisk -Z, parted mklabel, lvremove, vgremove,
       pvremove, cryptsetup luksFormat, cryptsetup erase, mdadm --zero-superblock, diskutil erase*, diskutil zeroDisk,
       diskutil partitionDisk, zfs rollback, crontab -r]
    without: [--help, --version]
    reason: It erases a disk, a volume or a schedule, of which there is no copy. Look at it first (`lsblk`, `crontab -l`), and leave the erasing to the user.
