import TestSupport
import Testing

@testable import SeedbedServer

@Suite struct BudgetTests {
    /// Connections hold parts of the same few bodies, at different sizes, and let go in any order.
    @Test(arguments: 0..<20) func allThatWasHeldComesBack(seed: Int) throws {
        let (budget, mailbox) = (Budget(limit: 1000), try Mailbox())
        var random = SeededRandom(seed: seed)
        func hold(_ size: Int, of body: Int, for connection: Int) {
            let holding = Budget.Holding(
                client: Client(id: 0), ownBytes: 0, body: (body, size), stalledSince: 0, mailbox: mailbox, descriptor: 0
            )
            budget.hold(holding, for: connection)
        }
        for _ in 0..<200 { hold(random.number(below: 600), of: random.number(below: 3), for: random.number(below: 8)) }
        for connection in (0..<8).shuffled(using: &random) { budget.hold(nil, for: connection) }
        _ = mailbox.take()

        hold(1000, of: 0, for: 0)
        #expect(mailbox.take().isEmpty)
        hold(1, of: 1, for: 1)
        #expect(!mailbox.take().isEmpty)
    }
}
