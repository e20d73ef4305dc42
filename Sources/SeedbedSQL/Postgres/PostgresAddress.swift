#if Postgres
import CSeedbedPostgres
import Foundation
import SeedbedBase

/// A checked database URL.
struct PostgresAddress {
    let url: String
    let database: String?
    /// The system's file of CA certificates, if the server's certificate is to be checked against those.
    let systemRoots: String?

    /// libpq quotes the parts of a URL that it cannot use, and a password with a stray @ or / ends up among them.
    init(url: String) throws {
        let afterScheme = url.utf8.drop { $0 != ":" }.dropFirst(3)
        let hasStrayAt: Bool = afterScheme.drop { $0 != "@" && $0 != "/" }.dropFirst().contains(ascii: "@")
        let hasScheme: Bool = url.hasPrefix("postgres://") || url.hasPrefix("postgresql://")
        guard hasScheme, !hasStrayAt, let parts = Self.parts(of: url),
            (parts["port"] ?? "").utf8.allSatisfy({ $0.isDigit || $0 == "," })
        else {
            throw Failure(
                "the database URL is not like postgres://USER:PASSWORD@HOST:PORT/DATABASE. In a password, write @ as "
                    + "%40, / as %2F and % as %25.")
        }
        self.url = url
        database = parts["dbname"]
        systemRoots = Self.systemRoots(for: parts)
    }

    private static func parts(of url: String) -> [String: String]? {
        guard let options = PQconninfoParse(url, nil) else { return nil }
        defer { PQconninfoFree(options) }
        var parts: [String: String] = [:]
        var option: UnsafeMutablePointer<PQconninfoOption> = options
        while let keyword = option.pointee.keyword {
            parts[String(cString: keyword)] = option.pointee.val.map { String(cString: $0) }
            option = option.successor()
        }
        return parts
    }

    /// Left to itself, libpq looks only in `~/.postgresql/root.crt`, and before version 16 takes "system" for a file.
    /// Only `verify-full` gets them, since anyone can have a public CA sign some other name.
    private static func systemRoots(for parts: [String: String]) -> String? {
        let environment: [String: String] = ProcessInfo.processInfo.environment
        let named: String? = parts["sslrootcert"] ?? environment["PGSSLROOTCERT"]
        let hasOwn: Bool = access("\(environment["HOME"] ?? NSHomeDirectory())/.postgresql/root.crt", F_OK) == 0
        guard parts["sslmode"] ?? environment["PGSSLMODE"] == "verify-full",
            named == "system" || named == nil && !hasOwn
        else { return nil }
        let usual: [String] = [
            "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem",
        ]
        return environment["SSL_CERT_FILE"] ?? usual.first { access($0, R_OK) == 0 }
    }
}
#endif
