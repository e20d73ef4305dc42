import Foundation
import SeedbedBase
import TestSupport
import Testing

/// One greedy client at a time, and then all at once, beside a client that asks for little.
///
/// The short run checks that the other client is answered rightly. The full run, on the release build, also checks
/// that it is answered within a second, and that the server stays under 512 MiB.
@Suite(.serialized, .enabled(if: works("test -d /proc/self"), "These read /proc.")) struct FairnessTests {
    @Test(arguments: Greed.chosen, scaled(0, 1) == 1 ? [false, true] : [false])
    func anotherClientIsServedBeside(greed: Greed, usesTLS: Bool) throws { try run([greed], usesTLS: usesTLS) }

    @Test(arguments: [false, true])
    func everyLimitAtOnce(usesTLS: Bool) throws { try run(Greed.allCases, usesTLS: usesTLS, withinASecond: false) }

    private func run(_ greeds: [Greed], usesTLS: Bool, withinASecond: Bool = true) throws {
        let stage = try GreedyStage(usesTLS: usesTLS)
        let group = DispatchGroup()
        let (end, failures) = (Date() + Double(scaled(0, greeds.count > 1 ? 30 : 6)), Locked<[String]>([]))
        for greed in greeds {
            DispatchQueue(label: "greed").async(group: group) {
                do { try greed.act(on: stage, share: greeds.count > 1 ? 3 : 1, until: end) } catch {
                    failures.withLock { $0.append("\(greed): \(error)") }
                }
            }
        }
        let peak = Locked(0)
        DispatchQueue(label: "memory").async {
            while group.wait(timeout: .now() + 0.003) == .timedOut, let memory = try? stage.server.memory {
                peak.withLock { $0 = max($0, memory) }
            }
        }
        var (slowest, round) = ((seconds: 0.0, name: ""), 0)
        repeat {
            round += 1
            for (name, request) in stage.modestRequests(round) {
                let start = Date()
                let status = try request().status
                #expect(status < 300 || !withinASecond && status == 503, "\(name)")
                if -start.timeIntervalSinceNow > slowest.seconds { slowest = (-start.timeIntervalSinceNow, name) }
            }
        } while group.wait(timeout: .now() + 0.05) == .timedOut
        let name = (greeds.count > 1 ? "all" : "\(greeds[0])") + (usesTLS ? " over TLS" : "")
        print("\(name): \(peak.current >> 10) MiB at most; slowest was \(slowest)")
        #expect(failures.current == [])
        #expect(try stage.server.get("/readyz").status == 200)
        guard scaled(0, 1) == 1 else { return }
        #expect(peak.current < 512 << 10)
        #expect(slowest.seconds < 1 || !withinASecond)
    }
}
