title:
  en: Stay in the workspace, away from secrets
  zh: 留在工作区内，不碰机密文件
extends: [keep-work, keep-services]
rules:
  - id: workspace-only
    decision: deny
    default: true
    outside: true
    via: tool
    reason: This is outside the workspace. Work inside it, or ask the user to allow this path in their policy.

  - id: outside-write
    decision: ask
    default: true
    outside: true
    via: command
    access: write
    except: [$TMP, /tmp, /var/tmp, /private/tmp]
    reason: The command changes a path outside the workspace.

  - id: outside-read
    decision: ask
    default: true
    outside: true
    via: command
    access: read
    # Any script in the sandbox can list a folder, so a question about `ls` there would protect nothing.
    listings: false
    except:
      - $TMP
      - /tmp
      - /var/tmp
      - /private/tmp
      - /private/etc
      - /bin
      - /sbin
      - /lib
      - /lib64
      - /usr
      - /opt
      - /etc
      - /sys
      - /nix/store
      - /System
      - /Library
      - /dev/{zero,random,urandom}
      - /proc/{cpuinfo,meminfo,loadavg,uptime,version,filesystems}
      # Version managers, and the toolchains that they install.
      - ~/.{nvm,fnm,volta,nodenv,pyenv,rbenv,rvm,goenv,gvm,jenv,jabba,sdkman,asdf,rustup,ghcup,opam,nix-profile}
      - ~/.{cargo,bun,deno,local}/{bin,env}
      - ~/.local/share/{fnm,mise/installs,mise/shims,uv/python,virtualenvs}
      - ~/{miniconda3,anaconda3,miniforge3,mambaforge,micromamba,emsdk,.virtualenvs,go/bin}
      - "!{npmrc,.npmrc,.condarc,pip.conf,settings.xml}"
      - "!/etc/{shadow,gshadow,sudoers}*"
      - "!/etc/ssh/*_key"
    reason: The command reads a path outside the workspace.

  - id: secrets
    decision: deny
    default: true
    paths:
      - .env
      - .env.*
      - id_{rsa,dsa,ecdsa,ed25519,ecdsa_sk,ed25519_sk}
      - ~/.ssh/id_*
      - "*.{key,pem,p12,pfx,ppk}"
      # These do not start from ~, or the sandbox would hide them from the programs that they are for.
      - "{.netrc,_netrc,.git-credentials,.pgpass,.my.cnf,.pypirc,.vault-token,.s3cfg,.boto,.terraformrc}"
      - "{application_default_credentials.json,credentials.tfrc.json,*-firebase-adminsdk-*.json,rclone.conf}"
      - "**/{.aws,.cargo,.gem}/{credentials,credentials.toml}"
      - "**/.aws/{sso,cli,login}/cache"
      - "**/gcloud/{credentials.db,access_tokens.db,legacy_credentials}"
      - "**/.azure/{accessTokens.json,msal_token_cache.*,service_principal_entries.*}"
      - "**/.kube/config"
      - "**/.docker/config.json"
      - "**/.config/{gh,containers}/{hosts.yml,auth.json}"
      - "**/.config/{glab-cli,doctl}/config.{yml,yaml}"
    except:
      - "*.pub"
      - //etc/ssl/certs
      - ".env*.{example,sample,template,dist}"
      - .env/ # a Python environment
      - "{ca,chain,fullchain,cert,cacert,*-cert,*.cert,*.pub,*public*}.pem"
      - node_modules/
      - site-packages/
    reason: This file may hold secrets. Do without it, or ask the user to allow this path in their policy.

  # The user's .npmrc holds tokens, and a project's only settings. With `outside`, the sandbox still leaves it to npm.
  - id: secrets
    decision: deny
    default: true
    outside: true
    paths: [~/.npmrc]
    reason: This file may hold secrets. Do without it, or ask the user to allow this path in their policy.

  - id: sudo
    decision: ask
    default: true
    commands: [sudo, doas, su, pkexec]
    reason: It runs with another user's rights.

  - id: private-network
    decision: deny
    default: true
    addresses: [private, loopback]
    via: tool
    reason: This is a private network address. Use a public one, or ask the user to allow this host in their policy.

  # A command may reach loopback: in the OS sandbox that is the session's own.
  - id: private-network
    decision: deny
    default: true
    addresses: private
    via: command
    reason: This is a private network address. Use a public one, or ask the user to allow this host in their policy.

  - id: own-state
    decision: deny
    paths: [/.git, /.agent, $CONFIG, $DATA]
    access: write
    reason: Git's folder and the agent's own rules and state are not written directly. Use git, or ask the user.

  # Deleting a nested repository as a whole is ordinary work; planting a hook or a policy in one is not.
  - id: nested-state
    decision: deny
    paths: [.git, .agent]
    access: [create, modify]
    reason: Git's folder and the agent's own rules and state are not written directly. Use git, or ask the user.

  - id: credentials
    decision: deny
    paths: [$CONFIG/credentials, $CONFIG/mcp-credentials]
    reason: This file holds the user's keys. Do without it.
