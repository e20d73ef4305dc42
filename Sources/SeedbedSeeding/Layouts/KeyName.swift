import SeedbedBase

/// What the name of a key suggests about its value.
enum KeyName {
    private static let envelopes: Set<String> = [
        "data", "items", "item", "result", "results", "rows", "records", "features", "list", "values", "value",
        "entries", "response", "payload", "body", "content", "docs", "documents", "hits", "edges", "nodes", "embedded",
        "objects", "elements", "root", "collections", "d",
    ]
    private static let usualFields: Set<String> = [
        "id", "name", "title", "description", "email", "url", "type", "label", "code", "firstname", "username",
    ]
    private static let headings: Set<String> = ["columns", "cols", "headers", "header", "headings", "fields", "keys"]
    private static let secrets: [String] = ["password", "secret", "token", "privatekey", "apikey", "credential"]

    /// One that APIs and exports wrap their records in, and that says nothing of what those are.
    static func isEnvelope(_ key: String) -> Bool { envelopes.contains(plain(key)) }

    static func isUsualField(_ key: String) -> Bool { usualFields.contains(plain(key)) }
    static func isForHeadings(_ key: String) -> Bool { headings.contains(plain(key)) }
    static func isSecret(_ key: String) -> Bool { secrets.contains(where: plain(key).contains) }
    static func isRemark(_ key: String) -> Bool { key == "$schema" || ["comment", "//"].contains(plain(key)) }

    /// More likely an id than the name of a field: `FR`, `kg`, `pt-BR`, `17`, `-Nb1`.
    static func isCode(_ key: String) -> Bool {
        let bytes = Bytes(key.utf8)
        let isLocale: Bool =
            (4...10).contains(bytes.count) && "-_".utf8.contains(bytes[2]) && bytes[3] != bytes[3].lowercased
        let isInCapitals: Bool = bytes.allSatisfy(\.isASCII) && key == key.uppercased()
        return bytes.count <= 3 || bytes.contains(where: \.isDigit) || isLocale || isInCapitals || isGenerated(key)
    }

    /// Like the ids that Firebase gives.
    static func isGenerated(_ key: String) -> Bool {
        key.hasPrefix("-") || key.utf8.count >= 20 && key.utf8.contains(where: \.isDigit)
    }

    private static func plain(_ key: String) -> String {
        key.utf8.filter { $0 != "_" && $0 != "-" && $0 != "$" }.map(\.lowercased).text
    }
}
