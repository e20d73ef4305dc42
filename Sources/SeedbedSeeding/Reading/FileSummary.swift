import Foundation
import SeedbedBase
import SeedbedJSON

/// What has to be known of a file to tell whether a store is current, which takes reading all of it.
struct FileSummary: Codable, Sendable {
    let stamp: String
    let digest: String
    let layout: Layout
    /// If it is a Django fixture, the models that it has records of.
    private(set) var models: [String]?

    private struct NotAFixture: Error {}

    init(of file: SeedFile) throws {
        stamp = file.stamp
        digest = try file.digest()
        layout = try Layout(of: file)
        switch layout {
        case .array, .sequence:
            models = try? Self.models(in: FileSource(file: file, summary: self, member: nil, idKey: "id"))
        case .keyed, .wrapper, .other: break
        }
    }

    private static func models(in source: FileSource) throws -> [String] {
        var models: [String] = []
        var seen: Set<JSON> = []
        try source.scan { record, _ in
            guard let model = record["model"], let name = model.string, record["fields"]?.kind == .object,
                record["id"] == nil
            else { throw NotAFixture() }
            if seen.insert(model).inserted { models.append(name) }
        }
        return models
    }
}

/// The summaries of large files, kept between runs so that a boot does not read what has not changed.
package final class FileSummaries {
    private let path: String?
    private var known: [String: FileSummary]
    private var needsSaving = false

    package init(keptAt path: String? = nil) {
        self.path = path
        let saved: Data? = path.flatMap(FileManager.default.contents)
        known = saved.flatMap { try? JSONDecoder().decode([String: FileSummary].self, from: $0) } ?? [:]
    }

    func summary(of file: SeedFile) throws -> FileSummary {
        if let summary = known[file.path], summary.stamp == file.stamp { return summary }
        let summary = try FileSummary(of: file)
        if file.size > 1 << 20 {
            known[file.path] = summary
            needsSaving = true
        }
        return summary
    }

    /// Failing only costs the next boot some time.
    package func save() {
        guard let path, needsSaving else { return }
        try? publish(ByteSlice(JSONEncoder().encode(known)), at: path)
    }
}
