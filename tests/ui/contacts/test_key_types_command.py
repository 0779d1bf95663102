from gaitstudio.controller.controller import Controller
from gaitstudio.jobs.samples import open_biped
from gaitstudio.ui.contacts.panel import ContactsPanel


def test_contacts_of_a_clip_on_the_spot_become_a_typed_cycle_in_one_step(show):
    controller = Controller(biped := open_biped())
    show(ContactsPanel(controller), controller)
    controller.show_clip("Walk")
    controller.run("contacts.to_key_types")
    assert controller.clip.name == "Walk_typed"
    assert controller.clip.curves["foot_ik_l.location.y"].loops
    controller.undo()
    assert controller.project is biped
