import Foundation
import SeedbedBase

/// What has to be known of a file to tell whether a store is current, which takes reading all of it.
struct FileSummary: Codable, Sendable {
    let stamp: String
    let digest: String
    let layout: Layout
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
        let summary = FileSummary(stamp: file.stamp, digest: try file.digest(), layout: try Layout(of: file))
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
