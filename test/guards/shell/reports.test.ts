// Every command here is judged, and none is run.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { command, guarded, read } from "../../support/chain.ts";
import { analysed, lines } from "./analysed.ts";

const REPORTS = lines(`
  gh -R a/b pr view 7 --json title
  gh api repos/a/b/pulls --paginate
  docker compose -f dev.yml logs web
  kubectl -n shop describe deploy web
  helm history web
  aws --profile dev ec2 describe-subnets
  az network vnet show -n main
  gcloud compute disks describe data
  npm view react version
  brew --repo
  systemctl --user status web
  ip -br addr show dev lo
  curl -fsS --retry-max-time 60 -o /dev/null https://example.com
  psql -h db.example -At -c 'select count(*) from orders'
  sqlite3 -json app.db 'select 1'
  yq '.key' a.txt
  arch -arm64 ls
  git ls-files | xargs wc -l
  find src -name '*.ts' -exec grep -n x {} +`);

test("everyday tools are read-only when they report, and not when an option or another verb does more", () => {
  const { readOnly } = analysed();
  expect(REPORTS.filter((line) => !readOnly(line))).toEqual([]);
  const changes = lines(`
    gh pr merge 7
    gh api repos/a/b/issues -f title=x
    gh auth status --show-token
    docker --unheard-of ps run alpine
    kubectl --context get delete pod a
    kubectl get pods --kubeconfig other
    kubectl get secret a -o yaml
    helm template . --post-renderer ./x
    aws s3api get-object --bucket a --key b out
    az vm delete list
    gcloud compute instances stop list
    npm version patch
    npm audit fix
    ip addr flush dev lo
    curl -d a=1 https://example.com
    curl -w '%output{f}' https://example.com
    curl dict://example.com/x
    wget https://example.com/a
    psql -c 'select pg_terminate_backend(1)'
    psql -c 'select 1 into t'
    psql -o out -c 'select 1'
    sqlite3 app.db "select writefile('a', 'b')"
    yq -i '.a = 1' a.txt
    yq '.a = load("b")' a.txt
    arch -x86_64 rm a.txt
    xxd -ps a.txt out
    tree -Lo 2 out
    jobs -x touch a
    nm @options
    unzip a.zip -l
    fzf --bind 'start:execute(touch a)'
    ls | xargs sort
    cat $FILE
    find . -exec touch {} +`);
  expect(changes.filter(readOnly)).toEqual([]);
});

// Each row is a line that only reads, and then lines like it that write, run or change something.
test.each(
  [
    ["gh pr list -Rowner/repo -q.title", "gh pr list -wL5", "gh pr list --search -- --web"],
    ["glab ci list", "glab ci view"],
    ["docker buildx history ls", "docker buildx history rm a", "docker buildx history export -o a"],
    ["podman info --format json", "podman info --runtime ./x", "podman ps --cpu-profile a", "podman images --root a"],
    ["nerdctl ps -a", "nerdctl ps --data-root a"],
    ["kubectl cluster-info --context=dev", "kubectl get pods --cache_dir=a"],
    ["helm show chart oci://a/b", "helm show chart oci://a/b --registry-config a", "helm template a --content-cache b"],
    [
      "aws ssm get-parameters --names a b --output text",
      "aws cloudfront get-function --name a out",
      "aws appsync get-introspection-schema out --api-id a --format SDL",
      "aws schemas get-code-binding-source --language=Go1 out",
      "aws iotwireless get-position-estimate --no-cli-pager out",
      "aws gamelift get-game-session-log --game-session-id a --save-as out",
      "aws stepfunctions get-activity-task --activity-arn a",
      "aws ssm get-parameter --name a --with-d",
    ],
    ["az pipelines build list", "az acr build list -r a", "az sig gallery-application version -o json create"],
    [
      "gcloud beta run services list",
      "gcloud workflows run list",
      "gcloud kms keys versions describe 1 --attestation-file a",
    ],
    ["auth0 orgs members list", "auth0 actions deploy list", "auth0 logout list"],
    ["npm audit --omit=dev", "npm audit --json=fix", "npm run --json=build", "npm --workspace --prefix ls install"],
    ["terraform state list", "terraform state show a.b"],
    ["npm fund", "npm fund react"],
    ["brew deps --tree git", "brew deps --brewfile", "brew deps --gra git", "brew search --debian git"],
    ["systemctl show -pMainPID web", "systemctl status -Hserver web", "systemctl status --mach=a web"],
    ["sqlite3 a.db 'select 1'", "cat a.txt | sqlite3 -cmd 'select 1' a.db"],
    ["mysql -e 'select 1'", "mysql --init-command='select 1' < a.txt"],
    [`psql -c "select 'a;b'"`, String.raw`psql -c "select E'\''; drop table t; select 'a'"`],
  ].map(([reads, ...changes]) => [reads, changes]),
)("%s only reads, unlike the lines that resemble it", (reads, changes) => {
  expect([reads, ...changes].filter(analysed().readOnly)).toEqual([reads]);
});

test("no word that is known only when it runs leaves a tool with subcommands read-only", () => {
  const { readOnly } = analysed();
  const reports = REPORTS.filter((line) => !/['|]|^(find|arch)/.test(line)).map((line) => line.split(" "));
  fc.assert(
    fc.property(fc.constantFrom(...reports), fc.nat(), fc.constantFrom("$A", '"$A"', "$(date)"), (words, at, word) => {
      expect(readOnly(words.toSpliced(1 + (at % words.length), 0, word).join(" "))).toBe(false);
    }),
    { seed: 17 },
  );
});

test("in readonly a read over the network asks, as does one that no rule or sandbox can see into", () => {
  const g = guarded({ presets: ["readonly"] });
  const verdicts = (line) => [g.verdict(command(line)), g.verdict(command(line), { sandbox: "hides-from-all" })];
  expect(verdicts("gh pr view 7")).toEqual(["ask mode", "ask mode"]);
  expect(verdicts("ls | xargs wc -l")).toEqual(["allow mode", "allow mode"]);
  for (const line of ["ls | xargs cat", "curl localhost:3000", "psql -c 'select 1'"])
    expect([line, ...verdicts(line)]).toEqual([line, "ask mode", "allow mode"]);
});

test("scripts, expressions, numbers and names are not taken for paths or hosts", () => {
  const g = guarded({ files: { "a.txt": "" } });
  const quiet = lines(`
    find ${g.root} -exec grep x {} +
    sed -i '' '/etc/d' a.txt
    yq '.key' a.txt
    curl --retry-max-time 60 https://example.com
    aws ssm get-parameter --name /home/db
    gh api /no-such-folder/a`);
  expect(quiet.filter((line) => g.judge(command(line), { confirm: [] }).decision !== "allow")).toEqual([]);
});

test("a search is judged by the files that it would really show", () => {
  const REPOSITORY = { ".git/HEAD": "" };
  const shows = (files, line) => guarded({ files }).judge(command(line), { confirm: [] }).rule === "secrets";
  const ignored = { ".gitignore": "*.pem\n.env\n", "sub/a.pem": "", ".env": "" };
  expect(shows({ ...REPOSITORY, ...ignored }, "rg --hidden x")).toBe(false);
  expect(shows({ ...REPOSITORY, ...ignored }, "rg x sub")).toBe(false);
  expect(shows(ignored, "rg x")).toBe(true);
  for (const file of ["sub/.gitignore", "sub/.ignore", ".rgignore"])
    expect([file, shows({ ...REPOSITORY, ...ignored, [file]: "!a.pem" }, "rg x")]).toEqual([file, true]);
  expect(shows({ ...REPOSITORY, ".env": "", ".gitignore": "!.env" }, "rg x")).toBe(true);
  expect(shows({ ".env": "" }, "rg --hidden x")).toBe(true);
  expect(shows({ ".env": "" }, "find . -exec cat {} +")).toBe(true);
  expect(shows({ ".env": "" }, "find . -name '*.ts' -exec cat {} +")).toBe(false);
});

test("the credential files of clouds and tools are secrets, in the workspace and at home", () => {
  const g = guarded();
  const files = [
    ".aws/credentials",
    ".aws/sso/cache/a.json",
    ".kube/config",
    ".config/gh/hosts.yml",
    ".netrc",
    ".cargo/credentials.toml",
  ];
  for (const line of [...files.flatMap((file) => [`cat ~/${file}`, `cat deploy/${file}`]), "cat ~/.npmrc"])
    expect([line, g.verdict(command(line), { mode: "yolo" })]).toEqual([line, "deny secrets"]);
  expect(g.verdict([read(".npmrc"), read(".aws/config")])).toBe("allow mode");
  expect(g.verdict(command("kubectl --kubeconfig ~/.kube/config get pods"), { confirm: [] })).toBe("allow mode");
});
