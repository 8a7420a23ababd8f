package secret

import "strings"

// uses are the ways that programs take secrets, by program. Options that are named like a secret, as --password is, need no entry.
var uses = func() map[string][]*use {
	const mysql = "mysql mysqldump mysqladmin mysqlimport mysqlshow mysqlcheck mysqlpump mysqlbinlog mysqlslap mysqlsh mariadb mariadb-dump mariadb-admin mariabackup xtrabackup"
	const containers = "docker podman buildah skopeo nerdctl oras crane helm regctl cosign"
	byProgram := map[string][]*use{}
	for _, row := range []struct {
		programs string
		use
	}{
		// Databases and queues.
		{mysql, use{joined: "-p"}},
		{"mysqladmin mariadb-admin", use{after: "password", operand: 1}},
		{"mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop mongofiles cqlsh cypher-shell mycli mydumper myloader", use{options: "-p"}},
		{"couchbase-cli cbq cbimport cbexport cbbackupmgr beeline hdbsql iotdb rabbitmqadmin", use{options: "-p"}},
		{"nodetool", use{options: "-pw"}},
		{"sqlcmd bcp osql isql tsql sqsh mssql-cli mosquitto_pub mosquitto_sub mosquitto_rr", use{options: "-P"}}, //nolint:misspell // the broker is spelled so
		{"vsql", use{options: "-w"}},
		{"redis-cli valkey-cli keydb-cli redis-benchmark", use{options: "-a"}},
		{"redis-cli valkey-cli keydb-cli", use{after: "auth", operand: -1}},
		{"sqlplus expdp impdp sqlldr rman", use{logins: "*"}},
		{"db2", use{options: "using USING"}},
		{"etcdctl", use{logins: "--user"}},
		{"rabbitmqctl", use{after: "add_user", operand: 2}},
		{"rabbitmqctl", use{after: "change_password", operand: 2}},
		{"rabbitmqctl", use{after: "authenticate_user", operand: 2}},
		{"neo4j-admin", use{after: "set-initial-password", operand: 1}},
		{"influx", use{options: "-t -p"}},
		{"mosquitto_passwd htpasswd", use{operand: 3}}, //nolint:misspell // the broker is spelled so
		{"htpasswd", use{after: "-nb", operand: 2}},
		{"htpasswd", use{after: "-nbB", operand: 2}},
		{"htpasswd", use{after: "-Bbn", operand: 2}},
		{"htpasswd", use{after: "-bn", operand: 2}},

		// The web and remote machines.
		{"curl", use{logins: "-u --user -U --proxy-user -E --cert", options: "-b --oauth2-bearer --tlspassword"}},
		{"http https xh httpie", use{logins: "-a"}},
		{"ab", use{logins: "-A -P"}},
		{"hey", use{logins: "-a"}},
		{"yt-dlp youtube-dl", use{options: "-p"}},
		{"lftp", use{logins: "-u"}},
		{"smbclient rpcclient smbget smbcacls winexe net samba-tool", use{logins: "-U --user"}},
		{"sshpass", use{options: "-p", wraps: true, input: true}},
		{"plink pscp psftp putty", use{options: "-pw"}},
		{"xfreerdp xfreerdp3 wlfreerdp", use{options: "/p /gp"}},
		{"rdesktop ncftp ncftpget ncftpput psexec PsExec evil-winrm", use{options: "-p", wraps: true}},
		{"ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd ldapmodrdn ldapcompare", use{options: "-w"}},
		{"ldappasswd slappasswd", use{options: "-s -a"}},
		{"ipmitool", use{options: "-P"}},
		{"racadm ipmi-power", use{options: "-p"}},
		{"snmpwalk snmpget snmpset snmpbulkwalk snmptrap", use{options: "-c -A -X"}},
		{"swaks", use{options: "-ap"}},
		{"nmcli", use{options: "password wifi-sec.psk"}},
		{"wpa_passphrase", use{operand: 2}},
		{"networksetup", use{after: "-setairportnetwork", operand: 3}},
		{"x11vnc", use{options: "-storepasswd"}},
		{"ngrok", use{after: "add-authtoken", operand: 1}},
		{"ngrok", use{after: "authtoken", operand: 1}},

		// Keys and archives.
		{"openssl", use{apart: "-passin -passout -k -K -hmac -macopt"}},
		{"openssl", use{after: "passwd", operand: -1}},
		{"ssh-keygen", use{options: "-N -P"}},
		{"keytool", use{options: "-new"}},
		{"signtool", use{options: "/p"}},
		{"certutil", use{options: "-p"}},
		{"pk12util", use{options: "-W -K"}},
		{"security", use{after: "add-generic-password", options: "-w"}},
		{"security", use{after: "add-internet-password", options: "-w"}},
		{"security", use{after: "unlock-keychain", options: "-p"}},
		{"security", use{after: "create-keychain", options: "-p"}},
		{"security", use{after: "set-key-partition-list", options: "-k"}},
		{"security", use{after: "import", options: "-P"}},
		{"altool", use{options: "-p"}},
		{"zip unzip zipcloak", use{options: "-P"}},
		{"7z 7za 7zz rar unrar", use{joined: "-p -hp"}},
		{"pdftk", use{options: "input_pw user_pw owner_pw"}},
		{"pdftotext pdfinfo", use{options: "-upw -opw"}},
		{"qpdf", use{after: "--encrypt", operand: 1}},
		{"cryptsetup chpasswd smbpasswd kinit vncpasswd passwd", use{input: true}},
		{"secret-tool", use{after: "store", input: true}},
		{"pass gopass", use{after: "insert", input: true}},
		{"bw", use{after: "unlock", operand: 1}},
		{"bw", use{after: "login", operand: 2}},
		{"ansible-vault", use{after: "encrypt_string", operand: 1, input: true}},
		{"rclone", use{after: "obscure", operand: 1, input: true}},
		{"mkpasswd", use{operand: -1}},

		// Accounts.
		{"sudo", use{after: "-S", input: true}},
		{"useradd usermod groupadd", use{options: "-p"}},
		{"net", use{after: "user", operand: 2}},
		{"net", use{after: "use", operand: 3}},
		{"cmdkey", use{options: "/pass"}},
		{"schtasks", use{options: "/rp /RP /p /P"}},
		{"dscl", use{after: "-passwd", operand: -1}},
		{"grafana-cli grafana", use{after: "reset-admin-password", operand: 1}},
		{"ConvertTo-SecureString", use{operand: 1}},

		// Clouds, registries and their stores of secrets.
		{containers + " az oc cf argocd tkn ibmcloud", use{after: "login", options: "-p", input: true}},
		{"cf", use{after: "auth", operand: 2}},
		{"fly", use{after: "login", options: "-p"}},
		{"fly flyctl doctl", use{after: "auth", options: "-t"}},
		{"vercel", use{options: "-t"}},
		{"docker podman", use{after: "secret create", input: true}},
		{"gh glab", use{after: "secret set", options: "-b --body", input: true}},
		{"glab", use{after: "variable set", options: "-v --value", operand: 2, input: true}},
		{"glab", use{after: "auth login", options: "-t"}},
		{"aws", use{after: "put-parameter", options: "--value"}},
		{"aws", use{options: "--token-code --plaintext"}},
		{"az", use{after: "secret set", options: "--value"}},
		{"az", use{after: "sql", options: "-p"}},
		{"gcloud", use{after: "secrets", input: true}},
		{"kubectl oc", use{after: "create secret", options: "--from-literal"}},
		{"vault bao", use{after: "login", operand: 1, input: true}},
		{"vault bao", use{after: "unseal", operand: 1}},
		{"vault bao", use{after: "kv put", settings: true, input: true}},
		{"vault bao", use{after: "kv patch", settings: true}},
		{"fly flyctl supabase doppler infisical", use{after: "secrets set", settings: true}},
		{"doppler dotnet", use{after: "secrets set", operand: 2}},
		{"dotnet", use{after: "user-secrets set", operand: 2}},
		{"wrangler", use{after: "secret put", input: true}},
		{"vercel", use{after: "env add", input: true}},
		{"pulumi", use{after: "--secret", operand: 1}},
		{"mc", use{after: "alias set", operand: 4}},
		{"mc", use{after: "user add", operand: 3}},
		{"dotnet nuget choco", use{after: "push", options: "-k"}},
		{"nuget", use{after: "setapikey", operand: 1}},
		{"twine poetry uv", use{after: "upload", options: "-p"}},
		{"poetry uv", use{after: "publish", options: "-p -t"}},
		{"poetry", use{after: "config", operand: 2}},
		{"cargo wandb", use{after: "login", operand: 1, input: true}},
		{"snyk", use{after: "auth", operand: 1}},
		{"vsce ovsx supabase", use{options: "-p"}},
		{"cypress", use{options: "--key -k"}},
		{"rclone", use{after: "config", options: "pass"}},
		{"codecov", use{options: "-t"}},
		{"conan", use{after: "login", options: "-p"}},
	} {
		for program := range strings.FieldsSeq(row.programs) {
			byProgram[program] = append(byProgram[program], &row.use)
		}
	}
	return byProgram
}()
