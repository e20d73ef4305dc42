import Foundation
import Testing

extension Trait where Self == ConditionTrait {
    static var usesPostgres: Bool { ProcessInfo.processInfo.environment["TEST_DATABASE_URL"] != nil }
    static var sqliteOnly: Self { .disabled(if: usesPostgres, "It is about SQLite's files.") }
}
