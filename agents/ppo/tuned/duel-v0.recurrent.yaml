# What `recurrent` changes in duel-v0.yaml.
critic_sees_state: true
