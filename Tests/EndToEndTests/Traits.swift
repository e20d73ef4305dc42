import Foundation
import TestSupport
import Testing

extension Trait where Self == ConditionTrait {
    static var usesPostgres: Bool { ProcessInfo.processInfo.environment["TEST_DATABASE_URL"] != nil }
    static var needsPyJWT: Self {
        .enabled(
            if: (try? Sandbox().shell("/usr/bin/python3 -c 'import jwt, cryptography'").status) == 0,
            "PyJWT is not installed.")
    }
    static var sqliteOnly: Self { .disabled(if: usesPostgres, "It is about SQLite's files.") }
}
