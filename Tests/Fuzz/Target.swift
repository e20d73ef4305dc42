import Foundation
import SeedbedBase

/// A parser under test. `test` catches the refusals that bad input may get; any other error is a finding.
struct Target: Sendable {
    static let all: [String: Target] = [
        "http": .http, "json": .json, "query": .query, "body": .body, "manifest": .manifest, "jwt": .jwt, "jwks": .jwks,
        "model": .model, "csv": .csv, "layout": .layout, "plist": .propertyList,
    ]
    static let chosen = CommandLine.arguments.dropFirst().first.flatMap { all[$0] }

    let starts: [Bytes]
    /// libFuzzer's dictionary, with spaces between.
    let words: String
    let test: @Sendable (Bytes) throws -> Void
}

func texts(_ texts: String...) -> [Bytes] { texts.map { Bytes($0.utf8) } }

/// Unlike `precondition`, says why in a release build.
func check(_ holds: Bool, _ property: @autoclosure () -> String) {
    if !holds { fatalError("it is not true that \(property())") }
}

extension Bytes {
    /// Always `count` of them; the last takes the rest.
    func lines(_ count: Int) -> [Bytes] {
        let found = split(separator: 0x0A, maxSplits: count - 1, omittingEmptySubsequences: false).map { Bytes($0) }
        return found + repeatElement([], count: count - found.count)
    }
}
